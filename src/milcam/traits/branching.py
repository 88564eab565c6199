"""Whole roots from the stretches between junctions, each with the laterals that start on it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from milcam.traits.forks import Line

End = tuple[int, int]  # a stretch's position, and 0 for its start or -1 for its end
Junction = tuple[float, float]
LOOK_AHEAD = 20  # pixels of an arm that show its heading
SHARPEST_CROSSING = math.radians(40)


@dataclass(eq=False)
class Root:
    points: Line  # from its base to its tip
    laterals: list["Root"] = field(default_factory=list)


def root_systems(lines: Sequence[Line]) -> list[Root]:
    """The roots that start on no other. Every stretch is part of exactly one root."""
    arms = defaultdict(list)
    for end in ((index, side) for index in range(len(lines)) for side in (0, -1)):
        arms[_junction(_outward(lines, end)[0])].append(end)
    onward = {one: other for own in arms.values() for pair in _through(lines, own) for one, other in (pair, pair[::-1])}
    chains = sorted(_chains(lines, onward), key=lambda chain: -sum(map(_area, chain)))
    roots = [Root(np.vstack([chain[0][:1], *(line[1:] for line in chain)])) for chain in chains]
    passing = {_junction(line[0]): index for index in reversed(range(len(chains))) for line in chains[index][1:]}
    families, tops = DisjointSet(range(len(roots))), list[Root]()
    for index, root in enumerate(roots):
        bases = sorted((passing[at], side) for side in (0, -1) if (at := _junction(root.points[side])) in passing)
        # The larger of two possible parents is taken, unless that would close a loop.
        parent, side = next((base for base in bases if families.merge(base[0], index)), (None, 0))
        if side or (parent is None and root.points[0, 1] > root.points[-1, 1]):
            root.points = root.points[::-1]
        (tops if parent is None else roots[parent].laterals).append(root)
    return tops


def _junction(point: Line) -> Junction:
    return round(float(point[0]), 2), round(float(point[1]), 2)


def _outward(lines: Sequence[Line], end: End) -> Line:
    return lines[end[0]][:: end[1] or 1]


def _steps(line: Line) -> Line:
    return np.asarray(np.hypot(*np.diff(line[:, :2].T)))


def _area(line: Line) -> float:
    return float(_steps(line) @ line[1:, 2])


def _through(lines: Sequence[Line], ends: Sequence[End]) -> Iterator[tuple[End, End]]:
    """The two arms most alike in heading and width are one root. Of the rest, straight pairs are roots that cross."""
    headings, widths = {}, {}
    for end in ends:
        arm = _outward(lines, end)
        ahead = arm[min(len(arm) - 1, int(np.searchsorted(_steps(arm).cumsum(), LOOK_AHEAD)) + 1)]
        headings[end], widths[end] = complex(*(ahead - arm[0])[:2]), max(float(ahead[2]), 0.5)

    def bend(pair: tuple[End, End]) -> float:
        return abs(float(np.angle(-headings[pair[0]] * headings[pair[1]].conjugate())))

    taken: set[End] = set()
    pairs = combinations(ends, 2)
    for pair in sorted(pairs, key=lambda pair: bend(pair) + abs(math.log(widths[pair[0]] / widths[pair[1]]))):
        if not taken or (taken.isdisjoint(pair) and bend(pair) < SHARPEST_CROSSING):
            taken.update(pair)
            yield pair


def _chains(lines: Sequence[Line], onward: dict[End, End]) -> Iterator[list[Line]]:
    starts = [(index, side) for index in range(len(lines)) for side in (0, -1)]
    used: set[int] = set()
    for start in sorted(starts, key=lambda end: end in onward):  # what is left after the free ends is a ring
        chain, end = [], start
        while end[0] not in used:
            used.add(end[0])
            chain.append(_outward(lines, end))
            end = onward.get((end[0], -1 - end[1]), end)
        if chain:
            yield chain
