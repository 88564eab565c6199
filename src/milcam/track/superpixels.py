"""SLIC superpixels, numbered through the whole sequence, and which of them touch in space and in time."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.format import open_memmap
from numpy.typing import NDArray
from scipy import sparse
from skimage.segmentation import slic

from milcam.io.files import written
from milcam.io.images import Pixels
from milcam.parallel import progress, threaded
from milcam.settings.tracking import Slic
from milcam.track.arrays import Indices, Places, Values


@dataclass(frozen=True)
class Superpixels:
    labels: Indices  # frames x height x width, mapped from disk
    frame: Indices
    area: Values
    centre: Values  # y and x, as shares of the frame's longer side
    colour: Values  # mean L, a and b, and the deviation of L
    borders: Indices  # one row a pair in one frame: the two superpixels, and the length they share
    overlaps: Indices  # one row a pair in consecutive frames: the earlier, the later, and the area they share

    @classmethod
    def load(cls, labels: Path, table: Path) -> "Superpixels":
        return cls(np.load(labels, mmap_mode="r"), **np.load(table))

    def __len__(self) -> int:
        return len(self.frame)

    def under(self, places: Places) -> Indices:
        rows, columns = (places[:, 1:] * self.labels.shape[1:]).astype(int).T
        return np.asarray(self.labels[places[:, 0].astype(int), rows, columns])

    def position_of(self, places: Places) -> NDArray[np.float64]:
        return np.asarray(places[:, 1:] * self.labels.shape[1:] / max(self.labels.shape[1:]))


def write_superpixels(frames: Pixels, settings: Slic, threads: int, labels: Path, table: Path) -> None:
    def cut(frame: Pixels) -> tuple[Indices, Values, Indices]:
        own = slic(frame, settings.count, settings.compactness, max_num_iter=5, start_label=0).astype(np.int32)
        firsts = np.concatenate([own[:, 1:].ravel(), own[1:].ravel()])
        seconds = np.concatenate([own[:, :-1].ravel(), own[:-1].ravel()])
        is_border = firsts != seconds
        return own, _described(frame, own), _pairs(*np.sort([firsts[is_border], seconds[is_border]], axis=0))

    described, borders, overlaps, offset = [], [], [np.empty((0, 3), np.int32)], 0
    with written(labels) as partial:
        pack = open_memmap(partial, "w+", np.int32, frames.shape[:3])
        results = progress(threaded(cut, frames, threads), "Cutting superpixels", len(frames))
        for index, (own, columns, touching) in enumerate(results):
            pack[index] = own + offset
            described.append(np.column_stack([np.full(len(columns), index, np.float32), columns]))
            borders.append(touching + np.array([offset, offset, 0], np.int32))
            if index:
                overlaps.append(_pairs(pack[index - 1].ravel(), pack[index].ravel()))
            offset += len(columns)
        pack.flush()
    rows = np.concatenate(described)
    with written(table) as partial:
        np.savez(
            partial,
            frame=rows[:, 0].astype(np.int32),
            area=rows[:, 1],
            centre=rows[:, 2:4],
            colour=rows[:, 4:],
            borders=np.concatenate(borders),
            overlaps=np.concatenate(overlaps),
        )


def averaging(labels: Indices) -> sparse.csr_array:
    """Multiplies one frame's pixels, one a row, into its superpixels' means."""
    members = labels.ravel() - labels.min()
    return sparse.csr_array((1 / np.bincount(members)[members], (members, np.arange(members.size))), dtype=np.float32)


def _described(frame: Pixels, labels: Indices) -> Values:
    lab = cv2.cvtColor(frame, cv2.COLOR_RGB2Lab).reshape(-1, 3) / 255
    places = (np.indices(labels.shape).reshape(2, -1).T + 0.5) / max(labels.shape)
    means = averaging(labels) @ np.column_stack([places, lab, lab[:, 0] ** 2])
    means[:, -1] = np.sqrt((means[:, -1] - means[:, 2] ** 2).clip(0))
    return np.column_stack([np.bincount(labels.ravel()), means]).astype(np.float32)


def _pairs(firsts: Indices, seconds: Indices) -> Indices:
    keys, counts = np.unique(firsts.astype(np.int64) << 32 | seconds, return_counts=True)
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF, counts]).astype(np.int32)
