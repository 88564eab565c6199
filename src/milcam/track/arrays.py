"""The kinds of array that tracking passes between its stages, and how the large ones stay on disk."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.random import Generator
from numpy.typing import NDArray

from milcam.io.files import written

Indices = NDArray[np.integer]
Values = NDArray[np.float32]
Chosen = NDArray[np.bool_]
Places = NDArray[np.float64]  # one row a point: its frame, then y and x as shares of the height and width

BLOCK = 65_536  # rows


class Stored:
    """An array on disk. Each read maps it afresh, since a lasting map would keep all that was read in memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.shape: tuple[int, ...] = np.load(path, mmap_mode="r").shape

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> NDArray[Any]:
        return np.array(np.load(self._path, mmap_mode="r")[index])

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return (self[index] for index in range(len(self)))

    def rows(self, indices: Indices) -> NDArray[Any]:
        """Rows from all over the array, a block at a time."""
        blocks, found = indices // BLOCK, np.empty((len(indices), *self.shape[1:]), self[:0].dtype)
        for block in np.unique(blocks):
            found[blocks == block] = self[indices[blocks == block]]
        return found


@contextmanager
def appending(path: Path) -> Iterator[Callable[[NDArray[Any]], None]]:
    """Yield a function that adds rows to an array on disk. NumPy's header leaves room for their number to grow."""
    with written(path) as partial, partial.open("wb") as stream:
        count = 0

        def append(rows: NDArray[Any]) -> None:
            nonlocal count
            count += len(rows)
            header = {"descr": rows.dtype.str, "fortran_order": False, "shape": (count, *rows.shape[1:])}
            stream.seek(0)
            npy.write_array_header_1_0(stream, header)
            stream.seek(0, 2)
            stream.write(rows.tobytes())

        yield append


def save_array(path: Path, array: NDArray[Any]) -> None:
    with written(path) as partial:
        np.save(partial, array)


def some_of(chosen: Chosen, most: int, rng: Generator) -> Indices:
    """The numbers of `most` of the chosen at random, or of all."""
    count = int(np.count_nonzero(chosen))
    ranks = np.sort(rng.choice(count, min(most, count), replace=False))
    return np.flatnonzero(chosen)[ranks]
