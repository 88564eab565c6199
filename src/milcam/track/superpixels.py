"""A sequence's superpixels, numbered through all its frames, and read a stretch of frames at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from milcam.parallel import progress
from milcam.track.arrays import Chosen, Indices, Places, Stored, Values

FRAMES_AT_ONCE = 128
FRAME, CENTRE, COLOUR, AREA = 0, slice(1, 3), slice(3, 7), 7  # the table's columns


@dataclass(frozen=True)
class Stretch:
    """Some consecutive frames. Their superpixels are numbered from 0."""

    rows: slice  # their numbers in the whole sequence
    frame: Indices
    area: Values
    centre: Values  # y and x, as shares of the frame's longer side
    colour: Values  # mean L, a and b, and the deviation of L
    borders: Indices  # one row a pair in one frame: the two superpixels, and the length they share
    overlaps: Indices  # one row a pair in consecutive frames: the earlier, the later, and the area they share

    def holds(self, numbers: Indices) -> Chosen:
        return (self.rows.start <= numbers) & (numbers < self.rows.stop)


class Superpixels:
    def __init__(self, files: Any) -> None:
        self.labels, self.table, self._pairs = Stored(files.labels), Stored(files.superpixels), Stored(files.pairs)
        self._starts, self._pair_starts = np.load(files.starts).T

    def __len__(self) -> int:
        return len(self.table)

    def spans(self, title: str, step: int = 1) -> Iterator[range]:
        """Even stretches of frames that cover the sequence, with the work's progress."""
        count = len(self.labels)
        ends = np.linspace(0, count, -(-count // FRAMES_AT_ONCE) + 1).astype(int)
        return progress(list(map(range, ends[:-1], ends[1:]))[::step], title, len(ends) - 1)

    def rows_of(self, frames: range) -> slice:
        return slice(int(self._starts[frames.start]), int(self._starts[frames.stop]))

    def stretch(self, frames: range, before: int = 0, after: int = 0) -> Stretch:
        frames = range(max(0, frames.start - before), min(len(self.labels), frames.stop + after))
        rows = self.rows_of(frames)
        table, pairs = self.table[rows], self._pairs[self._pair_starts[frames.start] : self._pair_starts[frames.stop]]
        pairs = pairs[pairs[:, 0] >= rows.start] - np.array([rows.start, rows.start, 0], np.int32)
        frame = table[:, FRAME].astype(np.int32)
        is_border = frame[pairs[:, 0]] == frame[pairs[:, 1]]
        return Stretch(
            rows, frame, table[:, AREA], table[:, CENTRE], table[:, COLOUR], pairs[is_border], pairs[~is_border]
        )

    def area_of(self, chosen: Chosen) -> float:
        every = map(self.rows_of, self.spans("Measuring areas"))
        return sum(float(self.table[rows, AREA][chosen[rows]].sum()) for rows in every)

    def under(self, places: Places) -> Indices:
        pixels = (places * (1, *self.labels.shape[1:])).astype(int)
        return np.array([self.labels[tuple(pixel)] for pixel in pixels])

    def position_of(self, places: Places) -> NDArray[np.float64]:
        return np.asarray(places[:, 1:] * self.labels.shape[1:] / max(self.labels.shape[1:]))


def averaging(labels: Indices) -> sparse.csc_array:
    """Multiplies one frame's pixels, one a row, into its superpixels' means."""
    members = labels.ravel() - labels.min()
    shares = (1 / np.bincount(members)).astype(np.float32)
    return sparse.csc_array((shares[members], members, np.arange(members.size + 1, dtype=members.dtype)))
