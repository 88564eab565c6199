"""Prediction from file to mask and traits, through Snakemake and the API, beside the paper's recipe.

Times are also given in units of one 4096³ float32 matrix product, measured in the same run on the same cores.
"""

import argparse
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from harness import ROOT, measured, publish, snakemake
from PIL import Image

import milcam
from milcam.io.files import Record
from milcam.parallel import threaded
from milcam.settings.loading import read_yaml, resolve
from milcam.study.season import find_images

SMALL_FRAME, SMALL_FRAMES, HUGE_SIDE = (736, 552), 300, 10_000


def unit_seconds() -> float:
    matrix, times = np.ones((4096, 4096), np.float32), []
    for _ in range(4):
        start = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - start)
    return min(times)


def make_inputs(scans: Path, folder: Path) -> dict[str, Path]:
    """Small frames are cut from the scans, and the huge one is tiled from them."""
    paths, rng = [sample.path for sample in find_images(scans)], np.random.default_rng(0)
    small, huge = folder / "small", folder / "huge"
    small.mkdir()
    huge.mkdir()
    pictures, canvas = [Image.open(path).convert("RGB") for path in paths[:10]], Image.new("RGB", (HUGE_SIDE,) * 2)
    width, height = pictures[0].size
    for number in range(SMALL_FRAMES):
        corner = rng.integers(np.maximum(1, np.subtract((width, height), SMALL_FRAME)))
        pictures[number % len(pictures)].crop((*corner, *(corner + SMALL_FRAME))).save(small / f"{number}.jpg")
    for number, place in enumerate((x, y) for x in range(0, HUGE_SIDE, width) for y in range(0, HUGE_SIDE, height)):
        canvas.paste(pictures[number % len(pictures)], place)
    canvas.save(huge / "scan.jpg")
    return {"small frames": small, "scans": scans, "100 megapixels": huge}


def through_the_api(model_folder: Path, images: Path, cores: int) -> None:
    paths = [sample.path for sample in find_images(images)]
    workers = min(cores, len(paths))
    model = milcam.load_model(model_folder, device="cpu", threads=cores // workers)
    list(threaded(lambda path: milcam.measure(model.segment(milcam.read_image(path))), paths, workers))


def the_papers_recipe(images: Path, cores: int) -> None:
    """Its full U-Net and CRF on one scan. The time does not depend on the weights, so these are untrained."""
    from milcam.masks.crf import refine
    from milcam.nets.device import choose_device
    from milcam.nets.inference import score_images
    from milcam.nets.network import new_network

    paper, image = resolve(read_yaml(ROOT / "config/paper.yaml")), milcam.read_image(find_images(images)[0].path)
    network, device = new_network(paper.classifier, None, 0), choose_device("cpu", False, cores)
    refine(image, next(score_images(network, [image], device)), paper.crf, root_width=1)


def benchmark(options: argparse.Namespace, scratch: Path) -> list[Record]:
    def alone(part: str, images: Path) -> Record:
        words = [__file__, options.model, images, "--cores", options.cores, "--only", part]
        return measured([sys.executable, *map(str, words)], options.out / "speed.log")

    # In another process, because a child's peak memory starts at its parent's.
    with ProcessPoolExecutor(1) as pool:
        inputs, unit = pool.submit(make_inputs, options.scans, scratch).result(), pool.submit(unit_seconds).result()
    runs = []
    for title, images in inputs.items():
        config, count = [f"model={options.model}", f"images={images}", "device=cpu"], len(find_images(images))
        runs.append(
            (title, "Snakemake", count, snakemake(scratch / f"study {title}", ["predict"], config, options.cores))
        )
        runs.append((title, "API", count, alone("api", images)))
    runs.append(("scans", "the paper's recipe", 1, alone("paper", options.scans)))
    print(f"One unit is {unit:.2f} s.")
    return [
        {"input": title, "through": way, "images": count}
        | {
            "seconds_each": cost["seconds"] / count,
            "units_each": cost["seconds"] / count / unit,
            "peak_mb": cost["peak_mb"],
        }
        for title, way, count, cost in runs
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=lambda text: Path(text).resolve())
    parser.add_argument("scans", type=lambda text: Path(text).resolve(), help="a folder of large images")
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, default="results/benchmark")
    parser.add_argument(
        "--only", choices=("api", "paper"), help="one part, as the benchmark runs it in a process of its own"
    )
    options = parser.parse_args()
    if options.only == "api":
        through_the_api(options.model, options.scans, options.cores)
    elif options.only == "paper":
        the_papers_recipe(options.scans, options.cores)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            publish(benchmark(options, Path(scratch)), options.out / "speed.tsv")
