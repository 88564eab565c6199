"""Thinning joins two roots where they stop overlapping. A tracer joins them where their centre lines meet."""

import math
from collections import defaultdict
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from milcam.traits.runs import Indices
from milcam.traits.skeleton import Paths

Line = NDArray[np.float64]  # one row a point: x, y, diameter
FARTHEST = 6  # that a fork may move, in radii
SHARPEST = math.sin(math.radians(15))


def with_moved_forks(points: Line, counts: Indices, paths: Paths, depths: NDArray[np.float64]) -> tuple[Line, Indices]:
    """Each line has so many of the points, and runs along the path at its position."""
    ends, stops, arms = paths.ends, counts.cumsum(), defaultdict(list)
    is_arm = (paths.arms == 3) & (ends[0] != ends[1]) & (counts > _shortest_arm(depths[ends]))
    is_arm &= np.bincount(ends.ravel(), is_arm.ravel())[ends] == 3
    for index, side in np.argwhere(is_arm.T).tolist():
        arms[ends[side, index]].append((index, 1 - 2 * side))
    moved = np.flatnonzero(is_arm.any(axis=0))
    lines = {index: points[stops[index] - counts[index] : stops[index]] for index in moved.tolist()}
    for junction, own in arms.items():
        joined = _joined_afresh([lines[index][::way] for index, way in own], float(depths[junction]))
        for (index, way), arm in zip(own, joined, strict=True):
            lines[index] = arm[::way]
    # The moved lines go last.
    stayed = np.repeat(~is_arm.any(axis=0), counts)
    lengths = np.concatenate([np.delete(counts, moved), np.fromiter(map(len, lines.values()), np.intp)])
    return np.vstack([points[stayed], *lines.values()]), lengths


def _shortest_arm(radius: Any) -> Any:
    return np.rint(1.5 * radius) + radius + 9


def _joined_afresh(arms: list[Line], radius: float) -> list[Line]:
    """The arms run outward. The two at the sharpest angle are carried back to where they cross."""
    bent, straight = round(1.5 * radius) + 3, round(3.5 * radius) + 12
    if min(map(len, arms)) <= _shortest_arm(radius):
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
