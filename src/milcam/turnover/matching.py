"""Which centre lines of one visit are the known roots, and which are new."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from milcam.io.images import Mask
from milcam.turnover.lines import STEP, Runs, Values

PARALLEL = math.cos(math.radians(30))
NEIGHBOURS = 8
PRIOR = 20  # distances as expected, so that a chance meeting of two roots does not set the tolerance
SAME_RUN = 3.0  # tolerances. Two roots that cross at a slant run together for less
MOVED = 2.0  # tolerances. A root that goes just as its twin appears this near has only moved


class Points:
    """Points along lines. `steps` has one row each: x, y, diameter, length."""

    def __init__(self, runs: Runs, steps: Values, headings: Values | None = None) -> None:
        self.runs, self.steps, self.places, self.diameters = runs, steps, steps[:, :2], steps[:, 2]
        self.headings = runs.headings(self.places, self.diameters + 4) if headings is None else headings

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, chosen: Mask) -> "Points":
        return Points(Runs(self.runs.line[chosen]), self.steps[chosen], self.headings[chosen])

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.places, balanced_tree=False)


class Twins(NamedTuple):
    """For each point, the nearest of the others that runs the same way."""

    distance: Values  # infinite if there is none
    along: Values
    across: Values
    number: NDArray[np.intp]


def tolerances(diameters: Values, drift: float) -> Values:
    """How far a centre line may lie from where it was, and be the same root's."""
    return np.asarray(np.maximum(diameters / 2, drift) + 1)


def typical_distance(visits: Sequence[Points], expected: float) -> float:
    """From one visit's centre line to the next's: what alignment, tracing and the root's own shifting add up to."""
    distances = [np.full(PRIOR, expected)]
    for earlier, later in pairwise(filter(len, visits)):
        some = earlier[np.arange(len(earlier)) % 4 == 0]
        twins = _twins(some, later, float(np.median(earlier.diameters)) + 5)
        distances.append(np.abs(twins.across[np.isfinite(twins.distance)]))
    return max(expected, float(np.median(np.concatenate(distances))))


def compared(known: Points, is_recent: Mask, visit: Points, drift: float) -> tuple[Mask, Values, Mask]:
    """Which known points the visit shows, their steps as they are now, and which of the visit's points are new.

    `is_recent` marks the known points that were there when their root was last seen.
    """
    here, there = tolerances(known.diameters, drift), tolerances(visit.diameters, drift)
    own, theirs = np.full(len(known), -1), np.full(len(visit), -1)  # each point's twin on the other side

    def pair_up(left: Mask, fresh: Mask, leeway: float) -> None:
        if left.any() and fresh.any():
            old, new, reach = known[left], visit[fresh], leeway * max(here.max(), there.max()) + STEP
            onward, back = _twins(old, new, reach), _twins(new, old, reach)
            is_same = _matched(onward, back, new.diameters, leeway * here[left])
            own[left] = np.where(is_same, np.flatnonzero(fresh)[onward.number], -1)
            is_same = _matched(back, onward, old.diameters, leeway * there[fresh])
            theirs[fresh] = np.where(is_same, np.flatnonzero(left)[back.number], -1)

    def is_old() -> Mask:
        return visit.runs.without_short(theirs >= 0, there, SAME_RUN * there)

    pair_up(own < 0, theirs < 0, 1)
    pair_up(is_recent & ~known.runs.without_short(own >= 0, here, SAME_RUN * here), ~is_old(), MOVED)
    crossed = np.flatnonzero(_crossed(known, is_recent, visit, own))
    own[crossed] = -1
    theirs[np.setdiff1d(np.flatnonzero(np.isin(theirs, crossed)), own)] = -1
    # A tip that wavers has not grown. If it has, the new part will be long enough at a later visit.
    least = there + visit.diameters / 2
    return own >= 0, _updated(known, visit, own, here), visit.runs.without_short(~is_old(), least, 2 * least)


def _crossed(known: Points, is_recent: Mask, visit: Points, twins: NDArray[np.intp]) -> Mask:
    """The known roots of which only a little seems to be there, and that as a little of another root."""
    seen = twins >= 0
    pairs = known.runs.line[seen] * len(visit) + visit.runs.line[twins[seen]]
    _, pair, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
    is_own = seen.copy()
    is_own[seen] = sizes[pair] > 0.5 * np.bincount(visit.runs.line)[visit.runs.line[twins[seen]]]
    return np.asarray(seen & ~is_own & (known.runs.share(seen, is_recent) < 0.5))


def _updated(known: Points, visit: Points, twins: NDArray[np.intp], tolerance: Values) -> Values:
    """Each known point moves sideways onto the line that it is now, and takes its diameter."""
    seen, steps, across = twins >= 0, known.steps.copy(), known.headings[:, ::-1] * (-1, 1)
    steps[seen, :3] = visit.steps[twins[seen], :3]
    aside = ((steps[:, :2] - known.places) * across).sum(axis=1)
    aside = known.runs.mean(aside, 2 * tolerance) / known.runs.mean(seen, 2 * tolerance).clip(0.3)
    steps[:, :2] = known.places + aside[:, None] * across
    return steps


def _twins(points: Points, others: Points, reach: float) -> Twins:
    distances, numbers = others.tree.query(points.places, NEIGHBOURS, distance_upper_bound=reach)
    numbers = numbers.clip(max=len(others) - 1)
    x, y = points.headings.T
    cosines = x[:, None] * others.headings[:, 0][numbers] + y[:, None] * others.headings[:, 1][numbers]
    distances[np.abs(cosines) < PARALLEL] = np.inf
    best = np.arange(len(points)), distances.argmin(axis=1)
    right, down = (others.places[numbers[best]] - points.places).T
    return Twins(distances[best], right * x + down * y, down * x - right * y, numbers[best])


def _matched(twins: Twins, back: Twins, diameters: Values, tolerance: Values) -> Mask:
    """A point is matched if it lies in the other root, or beside it with no rival nearer. Not so beyond a tip."""
    aside = np.abs(twins.across)
    is_inside = aside <= diameters[twins.number] / 2
    is_beside = (aside <= tolerance) & (twins.distance <= back.distance[twins.number] + STEP)
    is_level = np.abs(twins.along) <= 0.75 * STEP + 0.3 * aside
    return np.asarray(np.isfinite(twins.distance) & is_level & (is_inside | is_beside))
