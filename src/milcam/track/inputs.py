"""Before any tracking: the frames at working size, and the points and truth checked against them."""

import math
from pathlib import Path

import numpy as np

from milcam.errors import InputError
from milcam.io.images import resize, scaled_shape
from milcam.parallel import progress
from milcam.study.points import read_points
from milcam.study.sequences import Sequence
from milcam.track.arrays import Places, appending
from milcam.track.frames import Frames


def pack_frames(frames: Frames, most_pixels: int, path: Path) -> None:
    size = frames.height, frames.width
    shape = scaled_shape(size, min(1.0, math.sqrt(most_pixels / math.prod(size))))
    with appending(path) as append:
        for picture in progress(frames.pictures(), "Reading frames", frames.count):
            append(resize(picture, shape)[None])


def place_points(sequence: Sequence) -> Places:
    frames = Frames(sequence.frames)
    open_truth(sequence, frames)
    points = np.array(read_points(sequence.points, frames.count, frames.height, frames.width))
    return np.column_stack([points[:, 0], (points[:, 1:] + 0.5) / (frames.height, frames.width)])


def open_truth(sequence: Sequence, frames: Frames) -> Frames | None:
    if not sequence.truth:
        return None
    truth = Frames(sequence.truth)
    theirs, ours = (f"{each.count} frames of {each.width}x{each.height}" for each in (truth, frames))
    if theirs != ours:
        raise InputError(f"{sequence.place}: the truth has {theirs}, but the sequence {ours}. Give one mask a frame.")
    return truth
