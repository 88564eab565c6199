"""Patches around the pixels that a user corrected, at the working scale."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator, default_rng

from milcam.io.images import Pixels, read_image, read_visible, rescale
from milcam.masks.corrections import read_correction
from milcam.parallel import progress, threaded
from milcam.study.manifest import Sample

MOST_PATCHES = 1500  # bounds the memory that a lab's thousands of annotations take


def corrected_patches(samples: Sequence[Sample], scale: float, crop: int, seed: int, threads: int) -> list[Pixels]:
    """Five channels: the colours, then how much of a pixel was called root, and soil. Each is 1.5 crops across."""

    def patches_of(numbered: tuple[int, Sample]) -> list[Pixels]:
        number, sample = numbered
        image = read_image(sample.path)
        visible = read_visible(sample.exclude, image.shape)
        said = [(mask & visible) * np.uint8(255) for mask in read_correction(sample.correction, image.shape)]
        layers = np.dstack([rescale(layer, scale) for layer in (image, *said)])
        return _cut(layers, crop, -(-MOST_PATCHES // len(samples)), default_rng([seed, number]))

    cut = progress(threaded(patches_of, enumerate(samples), threads), "Reading corrections", len(samples))
    return [patch for patches in cut for patch in patches]


def _cut(layers: Pixels, crop: int, most: int, rng: Generator) -> list[Pixels]:
    """One for each square, half a crop across, that holds a correction."""
    places = rng.permutation(np.argwhere(layers[..., 3:].any(axis=2)))
    chosen = np.sort(np.unique(places // (crop // 2), axis=0, return_index=True)[1])[:most]
    side = crop * 3 // 2
    padded = np.pad(layers, [*((0, max(0, side - length)) for length in layers.shape[:2]), (0, 0)], "symmetric")
    corners = (places[chosen] - side // 2).clip(0, np.subtract(padded.shape[:2], side))
    return [padded[top : top + side, left : left + side].copy() for top, left in corners]
