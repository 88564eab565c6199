"""How long the page takes to answer, in Chromium, in a study of 20,000 scans.

    python benchmarks/page.py SCAN MASK FOLDER

Every image of the study is a link to SCAN, and every mask one to MASK. An action is timed inside the browser, from its
key or click to the first frame that shows it saved and drawn. A second passes between actions, as it would for a user.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import ROOT, publish
from milcam.predict.parts import PART_SIDE
from playwright.sync_api import Page

from milcam.audit.units import UNITS, Unit, save_units
from milcam.io.boxes import Box, cut_into_tiles
from milcam.io.files import write_table, write_text
from milcam.io.images import image_shape, read_image, read_mask

sys.path.append(str(ROOT / "tests"))
from browser import chromium, on_screen, ready, tabs_of

STOPWATCH = """() => {
    const frame = () => new Promise(requestAnimationFrame);
    const isBusy = () => document.querySelector("#status").textContent === "Saving…" || document.querySelector(
        "#grid:not([hidden]) .layers:empty, #single:not([hidden]) #stage:empty, [aria-busy=true], " +
        "body:has(#mask[aria-pressed=true]) #single:not([hidden]) #overlay:not(.painted)");
    for (const kind of ["keydown", "pointerup", "input"]) {
        addEventListener(kind, (event) => globalThis.taken = (async () => {
            do await frame(); while (isBusy());
            await new Promise((resolve) => setTimeout(resolve));
            return performance.now() - event.timeStamp;
        })(), true);
    }
}"""


def make_study(scan: Path, mask: Path, study: Path, count: int) -> None:
    folders = {study / "images": scan, study / "results/predict/masks": mask}
    names = [f"site_T{n // 200:03}_L{n // 10 % 20:03}_2026.06.{n % 10 + 10}_120000_001_ab" for n in range(count)]
    for folder, source in folders.items():
        folder.mkdir(parents=True)
        own = shutil.copyfile(source, study / f"{folder.name}{source.suffix}")
        for name in names:
            os.link(own, folder / f"{name}{source.suffix}")
    images = [f"images/{name}{scan.suffix}" for name in names]
    write_table(study / "samples.tsv", ({"image": image, "label": ""} for image in images))
    write_table(study / "results/predict/traits.tsv", ({"image": image} for image in images))
    write_text(study / "config/config.yaml", "samples: samples.tsv\ntile_labels: tile_labels.tsv\n")
    boxes = cut_into_tiles(Box(0, 0, *image_shape(scan)[::-1]), *[PART_SIDE] * 2)
    units = [
        Unit(image, name, image, 1, None, box, 1000.0, None, ())
        for image, name in zip(images, names, strict=True)
        for box in boxes
    ]
    save_units(units, study / UNITS)


class Timer:
    def __init__(self, page: Page, address: str) -> None:
        self.page, self.address, self.taken = page, address, defaultdict(list)

    def open(self, tab: str) -> None:
        self.page.goto(f"{self.address}?tab={tab}")
        ready(self.page).evaluate(STOPWATCH)
        self.page.wait_for_timeout(3000)

    def note(self, action: str) -> None:
        self.taken[action].append(self.page.evaluate("() => taken"))
        assert not self.page.locator("#status.failed, #status.hint").count(), self.page.text_content("#status")
        self.page.wait_for_timeout(1000)

    def key(self, action: str, key: str) -> None:
        self.page.keyboard.press(key)
        self.note(action)

    def stroke(self, action: str, *points: tuple[float, float]) -> None:
        places = [on_screen(self.page, *point) for point in points]
        self.page.mouse.move(*places[0])
        self.page.mouse.down()
        self.page.mouse.move(*places[-1], steps=10)
        self.page.wait_for_timeout(100)
        self.page.mouse.up()
        self.note(action)


def act(timer: Timer, on_a_root: tuple[float, float], repeats: int) -> None:
    for tab, thing in (("images", "an image"), ("tiles", "a tile")):
        timer.open(tab)
        for _ in range(repeats):
            timer.key(f"label {thing}", "s")
            timer.key("undo a label", "u")
            timer.key("next page of the grid", "PageDown")
    timer.open("review")
    for repeat in range(repeats):
        timer.stroke("remove a piece", on_a_root)
        timer.stroke("add a root of 700 px", (300, 300), (800, 800))
        timer.key("undo a stroke", "u")
        timer.page.keyboard.press("s")
        timer.stroke("brush", (900, 300), (1200, 600))
        timer.page.keyboard.press("f")
        timer.key("zoom", "z")
        timer.key(
            "other visit",
            "ArrowUp" if timer.page.query_selector("#visits button + [aria-pressed=true]") else "ArrowDown",
        )
        timer.key("next image", "ArrowRight")
        timer.page.get_by_label("Tube").select_option(str(repeat))
        timer.note("find a tube, and show its first scan")
    timer.open("audit")
    for _ in range(repeats):
        timer.stroke("add a root in the audit", (300, 300), (800, 800))
        timer.key("confirm, and show the next", "Enter")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("scan", "mask", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--images", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    make_study(options.scan, options.mask, study := options.folder / "study", options.images)
    start = time.perf_counter()
    roots = np.argwhere(read_mask(options.mask, read_image(options.scan).shape))
    reading = 1000 * (time.perf_counter() - start)
    command = [sys.executable, "-c", "from milcam.cli.main import main; main()", "audit", "--no-browser"]
    with chromium() as browser, tabs_of(browser) as opened:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=study, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = re.findall(r"http://\S+", server.stdout.readline())[0]
                print(f"The server started in {time.perf_counter() - start:.1f} s.")
                act(
                    timer := Timer(opened(address), address),
                    tuple(roots[len(roots) // 2, ::-1].tolist()),
                    options.repeats,
                )
            finally:
                server.kill()
    rows = [
        {"action": action, "median_ms": round(middle := statistics.median(own)), "worst_ms": round(max(own))}
        | {"over_reading_scan_and_mask": round(middle / reading, 1)}
        for action, own in timer.taken.items()
    ]
    publish(rows, options.folder / "page.tsv")


if __name__ == "__main__":
    main()
