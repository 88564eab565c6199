"""Masks and maps as pictures to judge by eye."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from scipy.special import expit

from milcam.io.images import Mask, Pixels, Scores, rescale

SHOWN_SIDE, WIDEST_VIEW = 380, 800
HIT, FALSE_ALARM, MISS = (255, 255, 255), (230, 120, 0), (60, 160, 255)


class Strip(NamedTuple):
    """One image, shown several ways."""

    title: str
    pictures: dict[str, Pixels]


class View:
    """The whole of a small image. Of a large one, the part with the most root, since thin roots vanish when shrunk."""

    def __init__(self, roots: Mask) -> None:
        step = WIDEST_VIEW // 8
        coarse = rescale(roots.astype(np.uint8) * np.uint8(255), 1 / step).astype(np.float32)
        density = cv2.blur(coarse, (8, 8), borderType=cv2.BORDER_CONSTANT)
        centre = (np.array(np.unravel_index(density.argmax(), density.shape)) * step).tolist()
        starts = [
            max(0, min(at - WIDEST_VIEW // 2, size - WIDEST_VIEW)) for at, size in zip(centre, roots.shape, strict=True)
        ]
        self._window = tuple(slice(start, start + WIDEST_VIEW) for start in starts)

    def photo(self, pixels: NDArray[Any]) -> Pixels:
        part = np.ascontiguousarray(pixels[self._window])
        return rescale(part, min(1.0, SHOWN_SIDE / max(part.shape)))

    def mask(self, mask: Mask) -> Pixels:
        return self.photo(mask.astype(np.uint8) * np.uint8(255))

    def heat(self, logits: Scores) -> Pixels:
        chances = rescale(expit(logits[self._window]), min(1.0, SHOWN_SIDE / max(logits[self._window].shape)))
        return np.asarray(colormaps["magma"](chances, bytes=True)[..., :3])

    def errors(self, mask: Mask, truth: Mask) -> Pixels:
        palette = np.array([(0, 0, 0), FALSE_ALARM, MISS, HIT], np.uint8)
        return self.photo(palette[mask + truth * np.uint8(2)])
