"""What corrections gain. A simulated user, who reads the true masks of the train images, mends the largest errors.

It copies a study that benchmarks/accuracy.py trained, writes the corrections, and runs the workflow again.
"""

import argparse
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from accuracy import scored, sheets_of
from harness import publish, snakemake
from scipy.ndimage import find_objects, label

from milcam.io.files import Record, read_table
from milcam.io.images import Mask, decode_png, read_image, read_mask
from milcam.masks.corrections import read_correction, write_correction
from milcam.masks.strokes import Stroke, add_root, brush, remove_piece
from milcam.traits.tracing import trace

NEAR = np.ones((5, 5), np.uint8)  # an edge that is off by two pixels is no error to mend
SHORTEST_DRAG = 10  # pixels
SHAKE = 1.0  # of the hand, in pixels


def largest_pieces(mask: Mask, count: int) -> Iterator[tuple[int, Mask]]:
    _, numbers, boxes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    for number in np.argsort(-boxes[1:, 4])[:count] + 1:
        yield int(boxes[number, 4]), numbers == number


def stretches(mask: Mask, other: Mask, rng: np.random.Generator) -> Iterator[tuple[float, np.ndarray, float]]:
    """Where a mask's centre line runs clear of the other: the area at stake, a drag along it, and half its width."""
    near = cv2.dilate(other.view(np.uint8), NEAR) > 0
    for line in trace(mask).lines:
        is_clear = ~near[tuple(line[:, 1::-1].round().astype(int).clip(0, np.subtract(mask.shape, 1)).T)]
        for (run,) in find_objects(label(is_clear)[0]):
            if len(own := line[run]) >= SHORTEST_DRAG:
                drag = np.vstack([own[::6, :2], own[-1:, :2]])
                yield float(own[:, 2].sum()), drag + rng.normal(0, SHAKE, drag.shape), float(np.median(own[:, 2]) / 2)


def actions(image: Path, mask: Mask, truth: Mask, rng: np.random.Generator) -> Iterator[tuple[float, Callable]]:
    """Each click or drag, with the pixels that it should put right."""
    near_truth, kept = cv2.dilate(truth.view(np.uint8), NEAR) > 0, mask.copy()
    for area, piece in largest_pieces(mask, 30):
        if (piece & near_truth).sum() < 0.2 * area:
            kept &= ~piece
            yield int((piece & ~truth).sum()), partial(remove_piece, mask, np.argwhere(piece)[0, ::-1])
    for area, drag, radius in stretches(kept, truth, rng):
        stroke = brush(mask.shape, drag, radius + 1, is_root=False)
        if not truth[stroke.box.slices][stroke.soil].any():  # nobody brushes a true root away
            yield area, lambda stroke=stroke: stroke
    for area, drag, _ in stretches(truth, mask, rng):
        yield area, lambda drag=drag: add_root(read_image(image), drag)


def correct(source: Path, study: Path, count: int, folder: Path) -> int:
    """Return how many it made: a set may hold fewer errors."""
    splits, rng, found = (
        {row["image"]: row for row in read_table(study / "results/tables/splits.tsv")},
        np.random.default_rng(0),
        [],
    )
    for row in read_table(source / "samples_with_train_masks.tsv"):
        if row["mask"] and splits[row["image"]]["split"] == "train":
            mask = decode_png((result := study / "results" / splits[row["image"]]["result"]).read_bytes()) > 0
            own = actions(source / row["image"], mask, read_mask(source / row["mask"], mask.shape), rng)
            found += [(gain, act, folder / result.name, mask.shape) for gain, act in own]
    for _, act, path, shape in sorted(found, key=lambda each: -each[0])[:count]:
        correction = read_correction(path if path.exists() else None, shape)
        stroke: Stroke = act()
        stroke.paint(*correction)
        write_correction(path, correction)
    return min(count, len(found))


def benchmark(source: Path, trained: Path, options: argparse.Namespace) -> Record:
    shutil.rmtree(study := options.out / source.name, ignore_errors=True)
    shutil.copytree(trained, study)
    row = {"set": source.name, "corrections": correct(source, study, options.count, study / "corrections")}
    # By time alone, so that a study from slightly other code is not trained again.
    arguments = ["crf", "--rerun-triggers", "mtime", "--forcerun", "relearn"]
    cost = snakemake(study, arguments, sheets_of(source), options.cores)
    for when, folder in (("before", trained), ("after", study)):
        scores = scored(source, folder / "results/masks")
        row |= {f"{name}_{when}": scores[name] for name in ("f1", "length")}
    relearning = read_table(study / "results/benchmarks/relearn/main.tsv")[0]
    return row | {"relearn_seconds": float(relearning["s"]), "relearn_cpu": float(relearning["cpu_time"])} | cost


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=lambda text: Path(text).resolve(), nargs="+")
    parser.add_argument("--trained", type=Path, default="results/benchmark", help="accuracy.py's --out")
    parser.add_argument("--out", type=lambda text: Path(text).resolve(), default="results/benchmark/corrected")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    publish(
        [benchmark(source, options.trained / source.name, options) for source in options.sets],
        options.out / "corrections.tsv",
    )
