"""The outlines of a mask's pieces and holes."""

import cv2
import numpy as np
from numpy.typing import NDArray

from milcam.io.images import Mask
from milcam.traits.runs import Indices

PINHOLE_AREA = 12


def bordered(mask: Mask) -> NDArray[np.uint8]:
    """As 0 and 1, within a clear border of one pixel."""
    levels = np.zeros(np.add(mask.shape, 2), np.uint8)
    np.not_equal(mask.view(np.uint8), 0, out=levels.view(bool)[1:-1, 1:-1])
    return levels


class Outlines:
    """Of a `bordered` mask that is not empty."""

    def __init__(self, levels: NDArray[np.uint8]) -> None:
        self._contours = cv2.findContours(levels, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        counts = np.fromiter(map(len, self._contours), np.intp)
        self._firsts, (self._x, self._y) = counts.cumsum() - counts, np.concatenate(self._contours)[:, 0].T.astype(int)
        following = np.arange(len(self._x)) + 1
        following[self._firsts + counts - 1] = self._firsts
        self._right, self._down = self._x[following] - self._x, self._y[following] - self._y
        self.pixels: Indices = self._y * levels.shape[1] + self._x  # flat, and some of them twice

    def steps(self) -> NDArray[np.float64]:
        """How many go sideways, up or down, and diagonally."""
        return np.bincount((self._right != 0) + 2 * (self._down != 0), minlength=4)[1:].astype(np.float64)

    def fill_pinholes(self, levels: NDArray[np.uint8]) -> None:
        """The skeleton would make a loop around each."""
        # A hole's outline turns the other way, so only its area is positive.
        areas = np.add.reduceat(self._x * self._down - self._y * self._right, self._firsts) / 2
        for hole in np.flatnonzero((areas > 0) & (areas <= PINHOLE_AREA)).tolist():
            cv2.fillPoly(levels, [self._contours[hole]], 1)
