"""How unlike the training tiles an image looks."""

import numpy as np
from numpy.typing import NDArray

from milcam.io.images import Mask, Pixels
from milcam.io.packs import Tiles
from milcam.lessons.survey import appearance

REMEMBERED_TILES, PATCH, MOST_PATCHES_ACROSS = 200, 192, 6


def training_looks(tiles: Tiles) -> list[list[float]]:
    chosen = tiles.all[:: -(-len(tiles.all) // REMEMBERED_TILES)]
    return [appearance(tiles.pixels.read(tile)).round(1).tolist() for tile in chosen]


def familiar_distance(looks: list[list[float]]) -> float:
    """The most `unfamiliarity` to expect at the training site: twice what nearly all its tiles have among the rest."""
    distances = _distances(looks, looks) + np.diag(np.full(len(looks), np.inf))
    return max(1.0, 2 * float(np.quantile(distances.min(axis=1), 0.95, method="lower")))


def unfamiliarity(image: Pixels, visible: Mask, looks: list[list[float]]) -> float:
    """The mean distance of its patches to the nearest training tile, in deviations of the training tiles."""
    tops, lefts = (
        np.linspace(0, max(0, size - PATCH), min(MOST_PATCHES_ACROSS, -(-size // PATCH)), dtype=int)
        for size in image.shape[:2]
    )
    patches = [np.s_[top : top + PATCH, left : left + PATCH] for top in tops for left in lefts]
    seen = [appearance(image[patch]).tolist() for patch in patches if visible[patch].mean() > 0.9]
    return float(_distances(seen, looks).min(axis=1).mean()) if seen else 0.0


def _distances(seen: list[list[float]], looks: list[list[float]]) -> NDArray[np.float64]:
    return np.asarray(np.linalg.norm((np.array(seen)[:, None] - looks) / (np.std(looks, axis=0) + 1), axis=2))
