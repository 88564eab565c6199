"""The baselines' instances: SLIC superpixels, each with 18 colour features."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import entr
from skimage.segmentation import slic

from milcam.io.archives import write_archive
from milcam.io.files import written
from milcam.io.images import Pixels, read_image, rescale
from milcam.io.maps import encode_map
from milcam.io.packs import Tile, Tiles, as_bags
from milcam.parallel import progress, threaded
from milcam.stages.bags import Instances, sample_bags
from milcam.study.manifest import Sample

Features = NDArray[np.float32]
Learner = Callable[[Instances, Generator], Callable[[Features], NDArray[Any]]]

ENTROPY_LEVELS = 32
MOST_TRAINING_PIXELS = 12_000_000  # of each label


def describe(image: Pixels, size: int) -> tuple[NDArray[np.int32], Features]:
    """Each pixel's superpixel, and each superpixel's mean, variance and entropy in RGB and Lab."""
    columns = image.mean(axis=0, dtype=np.float32)
    clean = cv2.medianBlur((image - columns + columns.mean(axis=0)).round().clip(0, 255).astype(np.uint8), 3)
    count = max(1, clean.shape[0] * clean.shape[1] // size**2)
    segments = slic(clean.astype(np.float32) / 255, count, compactness=10, max_num_iter=5, start_label=0)
    members, sizes = segments.ravel(), np.bincount(segments.ravel())
    features = []
    for channel in np.dstack([clean, cv2.cvtColor(clean, cv2.COLOR_RGB2LAB)]).reshape(-1, 6).T:
        mean = np.bincount(members, channel) / sizes
        variance = np.bincount(members, channel.astype(np.float64) ** 2) / sizes - mean**2
        levels = members * ENTROPY_LEVELS + channel // (256 // ENTROPY_LEVELS)
        shares = np.bincount(levels, minlength=len(sizes) * ENTROPY_LEVELS).reshape(len(sizes), -1) / sizes[:, None]
        features += [mean, variance, entr(shares).sum(axis=1)]
    return segments.astype(np.int32), np.stack(features, axis=1).astype(np.float32)


def describe_bags(tiles: Tiles, size: int, threads: int) -> Instances:
    """Every superpixel of a bounded share of the training bags. Its level is its mean green."""
    chosen: list[Tile] = []
    for is_root in (True, False):
        bags = [bag for bag in as_bags(tiles.for_classifier) if bag[0].is_root == is_root]
        pixels = sum(tile.width * tile.height for bag in bags for tile in bag)
        chosen += [tile for bag in bags[:: -(-pixels // MOST_TRAINING_PIXELS)] for tile in bag]

    def instances(tile: Tile) -> Instances:
        features = describe(tiles.pixels.read(tile), size)[1]
        bag, is_root, prior = (np.full(len(features), value) for value in (tile.bag, tile.is_root, np.float32("nan")))
        return Instances(features, bag, is_root, features[:, 3].astype(np.int16), prior)

    return Instances.joined(list(progress(threaded(instances, chosen, threads), "Describing bags", len(chosen))))


def write_descriptions(samples: Sequence[Sample], scale: float, size: int, threads: int, path: Path) -> None:
    """Two arrays for each image, one after the other."""
    described = threaded(lambda sample: describe(rescale(read_image(sample.path), scale), size), samples, threads)
    with written(path) as partial, partial.open("wb") as stream:
        for arrays in progress(described, "Describing images", len(samples)):
            for array in arrays:
                np.save(stream, array)


def write_baseline_maps(
    learner: Learner,
    training: Instances,
    samples: Sequence[Sample],
    described: Path,
    key: str,
    rng: Generator,
    path: Path,
) -> None:
    # Like MIL-CAM, the baselines get one instance per green level, which makes rare root colours count.
    bags = sample_bags(training, 1, rng)
    mean, spread = bags.features.mean(axis=0), bags.features.std(axis=0) + 1e-6
    score = learner(bags._replace(features=(bags.features - mean) / spread), rng)

    def maps() -> Iterator[tuple[str, bytes]]:
        with described.open("rb") as stream:
            for sample in progress(samples, "Scoring images", len(samples)):
                segments, features = np.load(stream), np.load(stream)
                yield f"{key}/{sample.name}", encode_map(score((features - mean) / spread).astype(np.float32)[segments])

    write_archive(path, maps())


def best_in_each_bag(scores: NDArray[Any], bags: NDArray[Any]) -> NDArray[np.intp]:
    order = np.lexsort((-scores, bags))
    return order[np.unique(bags[order], return_index=True)[1]]


def at_most(instances: Instances, count: int, rng: Generator) -> Instances:
    """Whole bags, at random, until about `count` instances."""
    bags, sizes = np.unique(instances.bag, return_counts=True)
    in_root = instances.in_root_bag[np.unique(instances.bag, return_index=True)[1]]
    kept = []
    for own in (np.flatnonzero(in_root), np.flatnonzero(~in_root)):
        order = rng.permutation(own)
        kept += list(bags[order[np.cumsum(sizes[order]) - sizes[order] < count / 2]])
    return instances.take(np.isin(instances.bag, kept))
