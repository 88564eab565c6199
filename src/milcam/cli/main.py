"""The command line. Each command imports what it needs, so that help comes at once."""

import argparse
import os
import sys
from pathlib import Path

from milcam import __version__
from milcam.errors import InputError

USUAL_TILE = 384


def main() -> None:
    if sys.argv[1:2] == ["run"]:  # all that follows is Snakemake's
        from milcam.cli.run import run_workflow

        run_workflow(sys.argv[2:])
    options = parser().parse_args()
    try:
        if options.command == "init":
            from milcam.cli.init import start_study

            print(start_study(options.images, options.directory))
        else:
            _open_page(options)
    except (InputError, OSError) as error:
        sys.exit(f"milcam: {error}")


def _open_page(options: argparse.Namespace) -> None:
    from milcam.page.server import serve
    from milcam.page.tabs import Tabs
    from milcam.settings.loading import load_settings

    os.chdir(options.directory)
    settings = load_settings({"sequences": options.sequences} if options.sequences else {})
    first = "tiles" if options.tiles else "points" if options.sequences else "images"
    serve(Tabs(settings, first, options.tiles or USUAL_TILE), options.port, not options.no_browser)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser("milcam", description="Root segmentation and root length from root/soil labels.")
    top.add_argument("--version", action="version", version=f"milcam {__version__}")
    commands = top.add_subparsers(dest="command", required=True, title="commands, in the order of use")
    init = commands.add_parser("init", help="start a study from a folder of images, or add its new images")
    init.add_argument("images", type=Path, help="searched with its subfolders")
    label = commands.add_parser("label", help="mark images or tiles as root or soil, or click points, in your browser")
    for command in (init, label):
        command.add_argument("-d", "--directory", type=Path, default=Path(), help="the study (default: this folder)")
    what = label.add_mutually_exclusive_group()
    what.add_argument(
        "--tiles",
        type=_tile_side,
        nargs="?",
        const=USUAL_TILE,
        metavar="SIDE",
        help=f"label parts of images, at most SIDE pixels across (default: {USUAL_TILE})",
    )
    what.add_argument("--sequences", type=Path, metavar="SHEET", help="click one point a frame in these sequences")
    label.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: any free one)")
    label.add_argument("--no-browser", action="store_true", help="only print the page's address")
    commands.add_parser("run", help="run the workflow: milcam run [predict | compare | track] [Snakemake's options]")
    return top


def _tile_side(text: str) -> int:
    if not text.isdecimal() or int(text) < 32:
        raise argparse.ArgumentTypeError("give a whole number of pixels, 32 or more")
    return int(text)
