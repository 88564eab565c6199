"""How well a drag takes a root's course and width from the image. The drags are simulated from traced masks.

Each follows up to 300 pixels of the longest centre lines of an image, with a smooth shake of 2 pixels.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from harness import publish
from scipy.ndimage import gaussian_filter1d

from milcam.io.files import Record, read_table
from milcam.io.images import Mask, Pixels, read_image, read_mask
from milcam.masks.strokes import add_root, brush
from milcam.traits.tracing import trace

SHORTEST, LONGEST, SHAKE = 60, 300, 2  # pixels
IN_AN_IMAGE = 3


def drags(image: Pixels, mask: Mask, rng: np.random.Generator) -> Iterator[tuple[float, float]]:
    """The area of each over the tracer's, and its F1."""
    radii = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5)
    for line in sorted(trace(mask).lines, key=len)[-IN_AN_IMAGE:]:
        along = np.r_[0, np.hypot(*np.diff(line[:, :2], axis=0).T).cumsum()]
        if along[-1] < SHORTEST:
            continue
        places = np.arange(min(along[-1], LONGEST))
        course = np.column_stack([np.interp(places, along, axis) for axis in line[:, :2].T])
        shake = gaussian_filter1d(rng.normal(size=course.shape), 10, axis=0)
        found, near = np.zeros((2, *mask.shape), bool)
        add_root(image, course + SHAKE * shake / shake.std(), slack=5).paint(found, np.zeros_like(found))
        reach = 2 + radii[tuple(course[:, ::-1].astype(int).T)].max()
        brush(mask.shape, course, reach, is_root=True).paint(near, np.zeros_like(near))
        true = mask & near
        yield found.sum() / true.sum(), 2 * (found & true).sum() / (found.sum() + true.sum())


def benchmark(source: Path) -> Record:
    rng, scores = np.random.default_rng(0), list[tuple[float, float]]()
    for row in read_table(source / "samples.tsv"):
        if row["mask"] and row["split"] == "test":
            image = read_image(source / row["image"])
            scores += drags(image, read_mask(source / row["mask"], image.shape), rng)
    areas, f1 = np.transpose(scores)
    percentiles = {f"area_p{share}": np.percentile(areas, share) for share in (10, 50, 90)}
    return {"set": source.name, "drags": len(scores)} | percentiles | {"median_f1": np.median(f1)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default="results/benchmark")
    options = parser.parse_args()
    publish([benchmark(source) for source in options.sets], options.out / "drags.tsv")
