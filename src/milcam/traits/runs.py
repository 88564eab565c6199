"""A mask as its runs of pixels along rows, so that the work grows with the roots and not with the soil between them."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Indices = NDArray[np.intp]


def ranges(firsts: Indices, counts: Indices) -> Indices:
    """Each first and the numbers after it, so many in all, one range after another."""
    return np.repeat(firsts - counts.cumsum() + counts, counts) + np.arange(counts.sum())


def linked_groups(count: int, ones: Indices, others: Indices) -> Indices:
    """The group of each of so many things, where each of `ones` is linked to its counterpart in `others`."""
    links = coo_array((np.ones(len(ones), bool), (ones, others)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1], np.intp)


class Runs:
    """Pixels are flat indices. The mask has a clear border, and is not empty."""

    def __init__(self, levels: NDArray[np.uint8]) -> None:
        flat, self.width = levels.ravel(), levels.shape[1]
        self.starts, self.stops = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2).T.copy() + 1
        below = np.searchsorted(self.stops, self.starts + self.width)
        counts = np.searchsorted(self.starts, self.stops + self.width, "right") - below
        self.pieces = linked_groups(len(below), np.repeat(np.arange(len(below)), counts), ranges(below, counts))

    def piece_areas(self) -> NDArray[np.float64]:
        return np.asarray(np.bincount(self.pieces, self.stops - self.starts), np.float64)

    def piece_of(self, root_pixels: Indices) -> Indices:
        return self.pieces[self._last_run(root_pixels)]

    def depth_of(self, pixels: Indices) -> NDArray[np.float64]:
        """The distance to the nearest soil pixel."""
        squares, unsure, rows = self._along_row(pixels) ** 2, np.arange(len(pixels)), 1
        while len(unsure := unsure[squares[unsure] > rows**2]):
            across = np.minimum(*(self._along_row(pixels[unsure] + way * rows * self.width) for way in (-1, 1)))
            squares[unsure] = np.minimum(squares[unsure], across**2 + rows**2)
            rows += 1
        return np.sqrt(squares)

    def _last_run(self, pixels: Indices) -> Indices:
        return (np.searchsorted(self.starts, pixels, "right") - 1).clip(0)

    def _along_row(self, pixels: Indices) -> Indices:
        runs = self._last_run(pixels)
        return np.minimum(pixels - self.starts[runs] + 1, self.stops[runs] - pixels).clip(0)
