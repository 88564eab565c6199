"""How long the page takes to answer, in Chromium, in a study of 20,000 scans.

    python benchmarks/page.py SCAN MASK FOLDER

Every image of the study is a link to SCAN, and every mask one to MASK. An action is timed inside the browser, from its
key or click to the first frame that shows it saved and drawn. Between actions the page finishes loading ahead.
Its CPU time is that of the server and the browser together, which a busy machine changes less than the wall time.
"""

import argparse
import os
import shutil
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import psutil
from harness import ROOT, publish
from playwright.sync_api import Page

from milcam.audit.units import UNITS, Unit, save_units
from milcam.io.boxes import Box, cut_into_tiles
from milcam.io.files import write_table, write_text
from milcam.io.images import image_shape, read_image, read_mask
from milcam.predict.parts import PART_SIDE

sys.path.append(str(ROOT / "tests"))
from browser import chromium, on_screen, ready, running, tabs_of

IDLE_MS = 15
STOPWATCH = """() => {
    const frame = () => new Promise(requestAnimationFrame);
    const change = () => new Promise((resolve) => new MutationObserver((_, observer) => resolve(observer.disconnect()))
        .observe(document, {subtree: true, childList: true, attributes: true}));
    const isBusy = () => document.querySelector("#status").textContent === "Saving…" || document.querySelector(
        "#grid:not([hidden]) .layers:empty, #single:not([hidden]) #stage:empty, [aria-busy=true], " +
        "body:has(#mask[aria-pressed=true]) #single:not([hidden]) #overlay:not(.painted)");
    for (const kind of ["keydown", "pointerup", "input"]) {
        addEventListener(kind, (event) => globalThis.taken = (async () => {
            await new Promise((resolve) => setTimeout(resolve));
            while (isBusy()) await change();
            await frame();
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


def cpu_ms(process: psutil.Process) -> float:
    return 1000 * sum(process.cpu_times()[:2])


class Timer:
    def __init__(self, page: Page, address: str) -> None:
        self.page, self.address = page, address
        self.taken = defaultdict[str, list[tuple[float, float]]](list)
        self.start()

    def start(self) -> None:
        self._before = {each: cpu_ms(each) for each in psutil.Process().children(True) if "node" not in each.name()}

    def open(self, tab: str) -> None:
        self.page.goto(f"{self.address}?tab={tab}")
        ready(self.page).evaluate(STOPWATCH)
        self.rest()

    def rest(self) -> None:
        while True:
            self.start()
            self.page.wait_for_timeout(500)
            if self.spent() <= IDLE_MS:
                return

    def spent(self) -> float:
        return sum(cpu_ms(each) - before for each, before in self._before.items() if each.is_running())

    def note(self, action: str) -> None:
        wall = self.page.evaluate("() => taken")
        self.taken[action].append((wall, self.spent()))
        assert not self.page.locator("#status.failed, #status.hint").count(), self.page.text_content("#status")
        self.rest()

    def key(self, action: str, key: str) -> None:
        self.start()
        self.page.keyboard.press(key)
        self.note(action)

    def stroke(self, action: str, *points: tuple[float, float]) -> None:
        places = [on_screen(self.page, *point) for point in points]
        self.page.mouse.move(*places[0])
        self.page.mouse.down()
        self.page.mouse.move(*places[-1], steps=10)
        self.page.wait_for_timeout(300)
        self.start()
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
        for _ in range(2):
            timer.key("hide or show the mask", "m")
        timer.key(
            "other visit",
            "ArrowUp" if timer.page.query_selector("#visits button + [aria-pressed=true]") else "ArrowDown",
        )
        timer.key("next image", "ArrowRight")
        timer.start()
        timer.page.get_by_label("Tube").select_option(index=repeat + 2)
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
    start = time.process_time()
    roots = np.argwhere(read_mask(options.mask, read_image(options.scan).shape))
    reading = 1000 * (time.process_time() - start)
    with chromium() as browser, tabs_of(browser) as opened, running(study, "audit") as (address, server):
        print(f"The server took {cpu_ms(psutil.Process(server.pid)) / 1000:.1f} CPU seconds to start.")
        act(timer := Timer(opened(address), address), tuple(roots[len(roots) // 2, ::-1].tolist()), options.repeats)
    rows = [
        {"action": action, "median_ms": round(statistics.median(wall)), "worst_ms": round(max(wall))}
        | {"cpu_ms": round(spent := statistics.median(cpu)), "cpu_over_reading_a_scan": round(spent / reading, 1)}
        for action, own in timer.taken.items()
        for wall, cpu in [zip(*own, strict=True)]
    ]
    publish(rows, options.folder / "page.tsv")


if __name__ == "__main__":
    main()
