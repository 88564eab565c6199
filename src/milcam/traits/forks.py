"""Thinning joins two roots where they stop overlapping. A tracer joins them where their centre lines meet."""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from milcam.traits.skeleton import Path

Line = NDArray[np.float64]  # one row a point: x, y, diameter
FARTHEST = 6  # that a fork may move, in radii
SHARPEST = math.sin(math.radians(15))


def move_forks(lines: list[Line], paths: list[Path], radius: NDArray[np.float32]) -> None:
    """In place. Each line runs along the path at its position."""
    arms = defaultdict(list)
    for index, path in enumerate(paths):
        if path[0] != path[-1]:
            arms[path[0]].append((index, 1))
            arms[path[-1]].append((index, -1))
    for junction, own in arms.items():
        if len(own) == 3:
            moved = _joined_afresh([lines[index][::way] for index, way in own], float(radius[junction]))
            for (index, way), arm in zip(own, moved, strict=True):
                lines[index] = arm[::way]


def _joined_afresh(arms: list[Line], radius: float) -> list[Line]:
    """The arms run outward. The two at the sharpest angle are carried back to where they cross."""
    bent, straight = round(1.5 * radius) + 3, round(3.5 * radius) + 12
    if min(map(len, arms)) <= bent + radius + 6:
        return arms
    starts = [complex(*arm[bent, :2]) for arm in arms]
    ways = [complex(*arm[min(straight, len(arm) - 1), :2]) - start for arm, start in zip(arms, starts, strict=True)]
    ways = [way / (abs(way) or 1) for way in ways]
    first, second = max(combinations(range(3), 2), key=lambda pair: (ways[pair[0]].conjugate() * ways[pair[1]]).real)
    if abs(sine := (ways[first].conjugate() * ways[second]).imag) < SHARPEST:
        return arms
    meeting = starts[first] + ways[first] * ((starts[second] - starts[first]).conjugate() * ways[second]).imag / sine
    distances = np.abs(arms[3 - first - second][:, :2] @ (1, 1j) - meeting)
    passed = int(distances.argmin()) + bent
    if distances[0] > FARTHEST * radius or distances.min() > radius or passed >= len(distances):
        return arms
    kept = [arm[bent if index in (first, second) else passed :] for index, arm in enumerate(arms)]
    return [np.vstack([[meeting.real, meeting.imag, arm[0, 2]], arm]) for arm in kept]
