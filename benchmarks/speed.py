"""Prediction from file to mask and traits, through Snakemake, with its worst cases and a profile.

A unit is one 4096³ float32 matrix product in the same run, on the same cores.
`units` compares wall times, and `cpu_units` processor times, which hold on a busy machine too.
"""

import argparse
import cProfile
import os
import pstats
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from harness import ROOT, measured, publish, snakemake
from PIL import Image

import milcam
from milcam.io.files import Record
from milcam.settings.loading import read_yaml, resolve
from milcam.study.season import find_images

CASES = ("scans", "frames", "100mp", "400mp", "study", "worst", "profile", "paper")
SCANS, FEW_SCANS, FRAMES, FRAME, STUDY = 28, 2, 300, (736, 552), 20_000
STEPS = {
    "reading": "read_image",
    "the network": "log_odds",
    "pieces and edges": "refine",
    "doubts, for the review list": "doubtful_pixels",
    "tracing": "trace",
    "PNG": "encode_png",
    "the overlay": "overlay_jpg",
}


def timed(work: Callable[[], object]) -> Record:
    start, used = time.perf_counter(), time.process_time()
    work()
    return {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time() - used}


def unit() -> Record:
    matrix = np.ones((4096, 4096), np.float32)
    return min((timed(lambda: matrix @ matrix) for _ in range(3)), key=lambda cost: cost["cpu_seconds"])


def write_frames(scans: list[Path], folder: Path, count: int) -> None:
    pictures, rng = [Image.open(path) for path in scans[:10]], np.random.default_rng(0)
    for number in range(count):
        corner = rng.integers(np.maximum(1, np.subtract((picture := pictures[number % len(pictures)]).size, FRAME)))
        picture.crop((*corner, *(corner + FRAME))).save(folder / f"{number}.jpg")


def write_huge(scans: list[Path], folder: Path, side: int) -> None:
    pictures, canvas = [Image.open(path) for path in scans[:10]], Image.new("RGB", (side, side))
    width, height = pictures[0].size
    for number, place in enumerate((x, y) for x in range(0, side, width) for y in range(0, side, height)):
        canvas.paste(pictures[number % len(pictures)], place)
    canvas.save(folder / "scan.jpg")


def write_study(scans: list[Path], folder: Path) -> None:
    """40 tubes of 50 windows on 10 dates. Links to 20 frames are quick to segment, and as slow as any to tabulate."""
    write_frames(scans, folder.parent, 21)
    for number in range(STUDY):
        day = date(2026, 4, 1) + timedelta(14 * (number // 50 % 10))
        name = f"study_T{number // 500 + 1:03}_L{number % 50 + 1:03}_{day:%Y.%m.%d}_120000_001_EX.jpg"
        os.link(folder.parent / f"{number % 20}.jpg", folder / name)


def write_glare(scans: list[Path], folder: Path) -> None:
    levels = np.random.default_rng(0).normal(248, 2, Image.open(scans[0]).size[::-1])
    Image.fromarray(levels.clip(0, 255).astype(np.uint8)).convert("RGB").save(folder / "glare.jpg")


def worst_cases(model: Path, scans: list[Path], folder: Path) -> dict[str, Record]:
    write_glare(scans, folder)
    analyse, noise = analyser(model, folder), np.random.default_rng(0).random((2400, 2400)) < 0.5

    def refuse_glare() -> None:
        try:
            analyse(folder / "glare.jpg")
        except milcam.InputError:
            return
        sys.exit("An overexposed scan was measured.")

    return {
        "`measure`, 4800² and all root": timed(lambda: milcam.measure(np.ones((4800, 4800), bool))),
        "`measure`, 2400² of noise": timed(lambda: milcam.measure(noise)),
        "naming an overexposed scan": timed(refuse_glare),
    }


def analyser(model: Path, folder: Path) -> Callable[[Path], object]:
    from milcam.predict.analysis import Analyst
    from milcam.predict.store import Store
    from milcam.settings.predict import Measuring

    analyst = Analyst(milcam.load_model(model, "cpu", 1), Store(folder / "store"), Measuring(), "", "")
    return lambda path: analyst.analyse(find_images(path)[0])


def profile(model: Path, scans: list[Path], folder: Path) -> dict[str, Record]:
    """Of one scan, on one thread."""
    analyse, chosen = analyser(model, folder), scans[::4]
    with cProfile.Profile(time.process_time) as profiler:
        for path in chosen:
            analyse(path)
    seconds = {
        name: row.cumtime / len(chosen)
        for name, row in pstats.Stats(profiler).get_stats_profile().func_profiles.items()
    }
    steps = {title: seconds[name] for title, name in STEPS.items()}
    steps["the rest"] = seconds["analyse"] - sum(steps.values())
    return {f"of a scan, {title}": {"cpu_seconds": own} for title, own in steps.items()}


def the_papers_recipe(scan: Path, cores: int) -> None:
    """Its full U-Net and CRF. The time does not depend on the weights, so these are untrained."""
    from milcam.masks.crf import refine
    from milcam.nets.device import choose_device
    from milcam.nets.inference import score_images
    from milcam.nets.network import new_network

    paper, image = resolve(read_yaml(ROOT / "config/paper.yaml")), milcam.read_image(scan)
    network, device = new_network(paper.classifier, None, 0), choose_device("cpu", False, cores)
    refine(image, next(score_images(network, [image], device)), paper.crf, root_width=1)


def apart(work: Callable[..., object], *arguments: object) -> Record:
    """A child's peak memory starts at its parent's, so the parent must stay small."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()  # type: ignore[return-value]


def each(cost: Record, count: int, less: Record | None = None) -> Record:
    return cost | {key: (cost[key] - (less[key] if less else 0)) / count for key in ("seconds", "cpu_seconds")}


def costs(case: str, options: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, Record]]:
    every = [sample.path for sample in find_images(options.scans)]
    scans = [every[round(at)] for at in np.linspace(0, len(every) - 1, min(SCANS, len(every)))]
    (folder := scratch / "images").mkdir(parents=True)

    def predict(study: str = "study") -> Record:
        config = [f"model={options.model}", f"images={folder}", f"device={options.device}"]
        return snakemake(scratch / study, ["predict"], config, options.cores)

    def with_scans(count: int) -> Record:
        for path in scans[:count]:
            shutil.copy(path, folder)
        return predict(str(count))

    if case == "scans":
        few, many = with_scans(FEW_SCANS), with_scans(len(scans))
        yield "each further scan", each(many, len(scans) - FEW_SCANS, few)
        yield f"each of {len(scans)} scans, start-up included", each(many, len(scans))
    elif case == "frames":
        apart(write_frames, scans, folder, FRAMES)
        yield f"each of {FRAMES} frames of {FRAME[0]} × {FRAME[1]}, start-up included", each(predict(), FRAMES)
    elif case.endswith("mp"):
        apart(write_huge, scans, folder, round(1000 * int(case[:-2]) ** 0.5))
        yield f"a scan of {case[:-2]} megapixels", predict()
    elif case == "study":
        apart(write_study, scans, folder)
        predict()
        shutil.copy(scratch / "20.jpg", folder / "study_T001_L001_2026.09.01_120000_001_EX.jpg")
        yield f"one new image in a study of {STUDY:,}", predict()
    elif case == "paper":
        words = [sys.executable, __file__, options.model, scans[0], "--cores", options.cores, "--paper-alone"]
        yield "a scan by the paper's U-Net and CRF", measured(list(map(str, words)), scratch / "paper.log")
    else:
        yield from apart(worst_cases if case == "worst" else profile, options.model, scans, folder).items()


def benchmark(options: argparse.Namespace, scratch: Path) -> list[Record]:
    one, rows = apart(unit), []
    print(f"One unit is {one['seconds']:.2f} s, or {one['cpu_seconds']:.2f} s of processor time.")
    for title, cost in (row for case in options.cases for row in costs(case, options, scratch / case)):
        units = {key.replace("seconds", "units"): cost[key] / one[key] for key in one if key in cost}
        rows.append({"input": title} | cost | units)
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=lambda text: Path(text).resolve())
    parser.add_argument("scans", type=lambda text: Path(text).resolve(), help="a folder of large images")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu", help="of the runs through Snakemake")
    parser.add_argument("--out", type=Path, default="results/benchmark")
    parser.add_argument("--keep", type=lambda text: Path(text).resolve(), help="a new folder for the studies")
    parser.add_argument("--paper-alone", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.paper_alone:
        the_papers_recipe(options.scans, options.cores)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            publish(benchmark(options, options.keep or Path(scratch)), options.out / "speed.tsv")
