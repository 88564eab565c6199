"""How unlike the training tiles an image looks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from milcam.io.images import Mask, Pixels, rescale
from milcam.io.packs import Tiles
from milcam.lessons.survey import appearance

REMEMBERED_TILES, PATCH, MOST_PATCHES_ACROSS = 200, 192, 6
SPOT, SPOTS_ACROSS = 16, 16
FLAT_LEVELS, FAR_LEVELS, DARK_SHARE, BLANK_SHARE = 5, 70, 0.85, 0.97


class Patch(NamedTuple):
    place: tuple[slice, slice]
    look: list[float]


def training_looks(tiles: Tiles) -> list[list[float]]:
    chosen = tiles.all[:: -(-len(tiles.all) // REMEMBERED_TILES)]
    return [appearance(tiles.pixels.read(tile)).round(1).tolist() for tile in chosen]


def familiar_distance(looks: list[list[float]]) -> float:
    """The most `unfamiliarity` to expect at the training site: twice what nearly all its tiles have among the rest."""
    distances = _distances(looks, looks) + np.diag(np.full(len(looks), np.inf))
    return max(1.0, 2 * float(np.quantile(distances.min(axis=1), 0.95, method="lower")))


def patches_of(image: Pixels, scale: float) -> list[Patch]:
    side = round(PATCH / scale)
    tops, lefts = (
        np.linspace(0, max(0, size - side), min(MOST_PATCHES_ACROSS, -(-size // side)), dtype=int)
        for size in image.shape[:2]
    )
    places = [np.s_[top : top + side, left : left + side] for top in tops for left in lefts]
    return [Patch(place, appearance(rescale(image[place], scale)).tolist()) for place in places]


def unfamiliarity(patches: Sequence[Patch], visible: Mask, looks: list[list[float]]) -> float:
    """The mean distance of an image's patches to the nearest training tile, in deviations of the training tiles."""
    seen = [patch.look for patch in patches if visible[patch.place][::4, ::4].mean() > 0.9]
    return float(_distances(seen, looks).min(axis=1).mean()) if seen else 0.0


def blankness(image: Pixels, looks: list[list[float]]) -> str | None:
    """Why nothing can be seen in it: it is flat nearly everywhere, and far from the training tiles' brightness."""
    if min(image.shape[:2]) < SPOT:
        return None
    rows, columns = (np.linspace(0, size - SPOT, SPOTS_ACROSS, dtype=int) for size in image.shape[:2])
    spots = sliding_window_view(image, (SPOT, SPOT), (0, 1))[np.ix_(rows, columns)].reshape(-1, 3, SPOT**2)
    greys, usual = spots.mean(axis=1, dtype=np.float32), np.median(np.array(looks)[:, :3].mean(axis=1))
    brighter = greys.mean(axis=1) - usual
    is_far = (brighter > FAR_LEVELS) | (brighter < -DARK_SHARE * usual)
    if np.mean(is_far & (greys.std(axis=1) < FLAT_LEVELS)) < BLANK_SHARE:
        return None
    return f"flat and {'overexposed' if brighter.mean() > 0 else 'dark'}"


def _distances(seen: list[list[float]], looks: list[list[float]]) -> NDArray[np.float64]:
    return np.asarray(np.linalg.norm((np.array(seen)[:, None] - looks) / (np.std(looks, axis=0) + 1), axis=2))
