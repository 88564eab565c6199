"""Cutting frames into SLIC superpixels, and finding which of them touch in space and in time."""

from typing import Any

import cv2
import numpy as np
from skimage.segmentation import slic

from milcam.io.images import Pixels
from milcam.parallel import progress, threaded
from milcam.settings.tracking import Slic
from milcam.track.arrays import Indices, Stored, Values, appending, save_array
from milcam.track.superpixels import averaging

ITERATIONS = 3


def write_superpixels(frames: Stored, settings: Slic, threads: int, files: Any) -> None:
    def cut(frame: Pixels) -> tuple[Indices, Values, Indices]:
        lab = cv2.cvtColor(frame / np.float32(255), cv2.COLOR_RGB2Lab)
        compactness = settings.compactness / max(float(np.ptp(lab)), 1)  # slic stretches the colours to 0-1
        own = slic(lab, settings.count, compactness, ITERATIONS, convert2lab=False, start_label=0).astype(np.int32)
        return own, _described(lab, own), _borders(own)

    starts, previous = [(0, 0)], None
    with (
        appending(files.labels) as add_labels,
        appending(files.superpixels) as add_rows,
        appending(files.pairs) as add_pairs,
    ):
        results = progress(threaded(cut, frames, threads), "Cutting superpixels", len(frames))
        for index, (own, columns, borders) in enumerate(results):
            first, first_pair = starts[-1]
            labels, pairs = own + first, borders + np.array([first, first, 0], np.int32)
            if previous is not None:
                pairs = np.concatenate([pairs, _pairs(previous.ravel(), labels.ravel())])
            add_labels(labels[None])
            add_rows(np.insert(columns, 0, index, axis=1))
            add_pairs(pairs)
            starts.append((first + len(columns), first_pair + len(pairs)))
            previous = labels
    save_array(files.starts, np.array(starts))


def _described(lab: Any, labels: Indices) -> Values:
    """The table's columns after the frame's number."""
    places = (np.indices(labels.shape, np.float32) + 0.5) / max(labels.shape)
    mean, colours = averaging(labels), lab.reshape(-1, 3) / (100, 255, 255)
    colour = mean @ colours
    deviation = np.sqrt((mean @ colours[:, 0] ** 2 - colour[:, 0] ** 2).clip(0))
    centre = [mean @ axis.ravel() for axis in places]
    return np.column_stack([*centre, colour, deviation, np.bincount(labels.ravel())]).astype(np.float32)


def _borders(labels: Indices) -> Indices:
    firsts = np.concatenate([labels[:, 1:].ravel(), labels[1:].ravel()])
    seconds = np.concatenate([labels[:, :-1].ravel(), labels[:-1].ravel()])
    firsts, seconds = firsts[is_border := firsts != seconds], seconds[is_border]
    return _pairs(np.minimum(firsts, seconds), np.maximum(firsts, seconds))


def _pairs(firsts: Indices, seconds: Indices) -> Indices:
    keys, counts = np.unique(firsts.astype(np.int64) << 32 | seconds, return_counts=True)
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF, counts]).astype(np.int32)
