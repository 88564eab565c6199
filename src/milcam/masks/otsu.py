"""Otsu's threshold, for one map or for many bags at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

LEVELS = 256


def otsu_by_group(values: NDArray[Any], groups: NDArray[Any], count: int) -> NDArray[np.float64]:
    """Each group's threshold: values at or above it form the upper class. A constant group is all upper class."""
    lowest, highest = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(lowest, groups, values.astype(np.float64))
    np.maximum.at(highest, groups, values.astype(np.float64))
    step = (highest - lowest) / LEVELS
    bins = ((values - lowest[groups]) / np.where(step > 0, step, 1)[groups]).astype(np.intp).clip(max=LEVELS - 1)
    counts = np.bincount(groups * LEVELS + bins, minlength=count * LEVELS).reshape(count, LEVELS)
    return lowest + step * _first_upper_bin(counts)


def otsu(*maps: NDArray[Any]) -> float:
    """One threshold for the values of all the maps."""
    lowest, highest = min(float(part.min()) for part in maps), max(float(part.max()) for part in maps)
    if lowest == highest:
        return lowest
    counts = sum(np.histogram(part, LEVELS, (np.float64(lowest), np.float64(highest)))[0] for part in maps)
    return lowest + (highest - lowest) / LEVELS * int(_first_upper_bin(np.atleast_2d(counts))[0])


def _first_upper_bin(counts: NDArray[Any]) -> NDArray[np.intp]:
    size, moment = (
        counts.cumsum(axis=1, dtype=np.float64),
        (counts * np.arange(LEVELS)).cumsum(axis=1, dtype=np.float64),
    )
    total, total_moment = size[:, -1:], moment[:, -1:]
    between_classes = (total_moment * size - total * moment) ** 2 / np.maximum(size * (total - size), 1)
    return np.asarray(between_classes.argmax(axis=1) + 1)
