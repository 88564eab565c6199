"""Centre lines as evenly spaced points, joined end to end into whole roots."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from milcam.io.images import Mask
from milcam.traits.forks import Line

Values = NDArray[np.floating[Any]]
Chain = list[tuple[int, int]]  # lines in order, each with its direction: 1 or -1

STEP = 2.0
SHARPEST_JOIN = math.radians(50)
WIDEST_GAP = 3.0  # diameters


@dataclass
class Runs:
    """Points that follow one another along numbered lines. Its methods work on all lines at once."""

    line: NDArray[np.intp]

    @cached_property
    def bounds(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For each point, its line's first point, and the one after its last."""
        return np.searchsorted(self.line, self.line), np.searchsorted(self.line, self.line, "right")

    @property
    def spans(self) -> list[slice]:
        return [slice(*span) for span in pairwise([*np.unique(self.bounds[0]).tolist(), len(self.line)])]

    def around(self, reach: Values | float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The same, within `reach` pixels of the point."""
        places, points = np.arange(len(self.line)), np.ceil(np.divide(reach, STEP)).astype(np.intp)
        return np.maximum(places - points, self.bounds[0]), np.minimum(places + points + 1, self.bounds[1])

    def mean(self, values: NDArray[Any], reach: Values | float) -> Values:
        """A running mean along the first axis."""
        start, stop = self.around(reach)
        sums = np.zeros((len(values) + 1, *values.shape[1:]))
        np.cumsum(values, axis=0, out=sums[1:])
        return np.asarray(((sums[stop] - sums[start]).T / (stop - start)).T)

    def share(self, flags: Mask, among: Mask | None = None) -> Values:
        """For each point, the share of its line's points, or of those `among`, that are flagged."""
        return np.asarray(np.bincount(self.line, flags) / np.bincount(self.line, among).clip(1))[self.line]

    def split(self, flags: Mask) -> "Runs":
        """The flagged points alone, with each run of them as a line."""
        return Runs(np.cumsum(np.diff(2 * self.line + flags, prepend=-1) != 0)[flags])

    def headings(self, places: Values, reach: Values | float) -> Values:
        start, stop = self.around(reach)
        ways = places[stop - 1] - places[start]
        return np.asarray(ways / np.hypot(*ways.T).clip(1e-9)[:, None])

    def without_short(self, flags: Mask, at_ends: Values | float, inside: Values | float) -> Mask:
        """Clear the runs of true that are shorter than that, in pixels, unless they are a whole line."""
        starts = np.flatnonzero(np.diff(2 * self.line + flags, prepend=-1))
        sizes = np.diff(starts, append=len(flags))
        start, size = np.repeat(starts, sizes), np.repeat(sizes, sizes)
        ends = (start == self.bounds[0]).astype(int) + (start + size == self.bounds[1])
        least = np.repeat(np.add.reduceat(np.choose(ends, [inside, at_ends, 0]), starts) / sizes, sizes)
        return np.asarray(flags & (size * STEP >= least))


def evenly_spaced(line: Line) -> Values:
    """One row for each step: the x and y of its middle, the diameter there, and its length."""
    along = np.concatenate([[0], np.hypot(*np.diff(line[:, :2], axis=0).T).cumsum()])
    count = max(1, round(along[-1] / STEP))
    middles = (np.arange(count) + 0.5) * along[-1] / count
    return np.column_stack([*(np.interp(middles, along, own) for own in line.T), np.full(count, along[-1] / count)])


def whole_roots(lines: Sequence[Line]) -> list[Line]:
    """Carry a tracing's lines on through junctions and small gaps, each into the one that continues it best."""
    if not lines:
        return []
    ends = np.array([line[end, :2] for line in lines for end in (0, -1)])
    is_junction = KDTree(ends).query_ball_point(ends, 0.01, return_length=True).reshape(-1, 2) > 1
    # Thinning leaves a short link in a crossing, which belongs to both roots.
    is_link = is_junction.all(axis=1) & [_is_shorter(line, 0.6 * WIDEST_GAP) for line in lines]
    kept = [line for line, skipped in zip(lines, is_link, strict=True) if not skipped]
    return [np.vstack([kept[number][::way] for number, way in chain]) for chain in chains(kept)]


def chains(lines: Sequence[Values], slack: float = 0) -> list[Chain]:
    """Join ends that lie close and point at each other, the best first. `slack` is the error of their places."""
    partners, groups = dict[int, int](), DisjointSet(range(len(lines)))
    for first, second in _joins(lines, slack):
        if first not in partners and second not in partners and groups.merge(first // 2, second // 2):
            partners |= {first: second, second: first}
    found, last_ends = [], set()
    for end in range(2 * len(lines)):
        if end not in partners and end not in last_ends:
            entries = [end]
            while entries[-1] ^ 1 in partners:
                entries.append(partners[entries[-1] ^ 1])
            last_ends.add(entries[-1] ^ 1)
            found.append([(entry // 2, -1 if entry % 2 else 1) for entry in entries])
    return found


def _is_shorter(line: Line, diameters: float) -> bool:
    return bool(np.hypot(*np.diff(line[:, :2], axis=0).T).sum() < diameters * line[:, 2].max())


def _joins(lines: Sequence[Values], slack: float) -> list[list[int]]:
    """Pairs of ends, which are numbered two to a line."""
    if not lines:
        return []
    tips, inner, outer, diameters = map(
        np.array, zip(*(_end(line[::way]) for line in lines for way in (1, -1)), strict=True)
    )
    places, ways = tips @ (1, 1j), (outer - inner) @ (1, 1j)
    reaches = WIDEST_GAP * diameters + 2 * STEP + slack
    near = KDTree(tips).query_ball_point(tips, reaches)
    first, second = np.repeat(np.arange(len(tips)), list(map(len, near))), np.concatenate(near)
    gaps, turns = places[second] - places[first], np.abs(np.angle(-ways[first] * ways[second].conj()))
    onward = np.exp(1j * np.angle(ways[first])) - np.exp(1j * np.angle(ways[second]))
    gaps = gaps * np.exp(-1j * np.angle(onward))  # the real part runs along the root
    thinner, thicker = np.sort([diameters[first], diameters[second]], axis=0)
    leeway = (thinner + thicker) / 3 + 1 + slack
    reach = np.minimum(reaches[first], reaches[second])
    costs = (
        turns / SHARPEST_JOIN + np.abs(gaps.imag) / leeway / 2 + np.abs(gaps) / reach / 3 + np.log(thicker / thinner)
    )
    fits = (first < second) & (turns < SHARPEST_JOIN) & (np.abs(gaps) <= reach) & (np.abs(gaps.imag) < leeway)
    fits &= gaps.real > -2 * leeway
    return np.column_stack([first, second])[fits][np.argsort(costs[fits], kind="stable")].tolist()


def _end(line: Values) -> tuple[Values, Values, Values, float]:
    """Its tip, two points that show its heading clear of the junction, and its diameter."""
    diameter = max(1.0, float(line[min(len(line) // 2, round(line[0, 2]) + 3), 2]))
    distances = np.hypot(*(line[:, :2] - line[0, :2]).T)
    inner = min(int(np.searchsorted(np.maximum.accumulate(distances), 3 * diameter + 8)), len(line) - 1)
    return line[0, :2], line[inner, :2], line[inner // 5, :2], diameter
