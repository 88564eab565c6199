"""The command line. Each command imports what it needs, so that help comes at once."""

import argparse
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
    from milcam.cli.opening import open_page
    from milcam.settings.loading import from_command_line, read_yaml

    given = [*map(read_yaml, options.configfile), *from_command_line(options.config)]
    given += [{"sequences": str(options.sequences)}] if options.sequences else []
    labelling = "tiles" if options.tiles else "points" if options.sequences else "images"
    tab = labelling if options.command == "label" else options.command
    open_page(options.directory, tab, given, options.tiles or USUAL_TILE, options.port, not options.no_browser)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser("milcam", description="Root segmentation and root length from root/soil labels.")
    top.add_argument("--version", action="version", version=f"milcam {__version__}")
    top.set_defaults(tiles=None, sequences=None)
    commands = top.add_subparsers(dest="command", required=True, title="commands, in the order of use")
    init = commands.add_parser("init", help="start a study from a folder of images, or add its new images")
    label = commands.add_parser("label", help="mark images or tiles as root or soil, or click points, in your browser")
    commands.add_parser("run", help="run the workflow: milcam run [predict | turnover | compare | track] [options]")
    review = commands.add_parser("review", help="correct the model's masks, and let it learn from that")
    audit = commands.add_parser("audit", help="put a random sample of masks right, for totals with 95 %% intervals")
    init.add_argument("images", type=Path, help="searched with its subfolders")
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
    for command in (init, label, review, audit):
        command.add_argument("-d", "--directory", type=Path, default=Path(), help="the study (default: this folder)")
    for page in (label, review, audit):
        page.add_argument("--port", type=_port, default=0, help="on 127.0.0.1 (default: any free one)")
        page.add_argument("--no-browser", action="store_true", help="only print the page's address")
        page.add_argument("--configfile", type=Path, nargs="+", default=[], metavar="FILE", help="further settings")
        page.add_argument("--config", type=_pair, nargs="+", default=[], metavar="KEY=VALUE", help="single settings")
    return top


def _pair(text: str) -> str:
    if "=" not in text:
        raise argparse.ArgumentTypeError("write it as KEY=VALUE")
    return text


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("give a whole number up to 65535")
    return int(text)


def _tile_side(text: str) -> int:
    if not text.isdecimal() or int(text) < 32:
        raise argparse.ArgumentTypeError("give a whole number of pixels, 32 or more")
    return int(text)
