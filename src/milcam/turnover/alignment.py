"""One frame for all visits to a window, from all pairs of them, so that one poor picture breaks no chain."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from milcam.io.images import Scores
from milcam.turnover.texture import SEARCH, STIFFNESS, Affine, Match, Matcher, fitted, moved, shrinking

ENOUGH_MATCHES = 6  # for one visit. It keeps the cost of a long series in line with its length
Pairs = Mapping[tuple[int, int], Match]


class Placement(NamedTuple):
    onto_frame: Affine  # from the image's pixels
    residual: float  # how far the soil typically lies from where the other visits have it, in pixels
    likeness: float  # of its soil to the most similar visit's, as a correlation


def matched_pairs(textures: Sequence[Scores]) -> Pairs:
    """The nearest in time first. A pair is passed over only if both are well matched, and linked through others."""
    matcher, linked, counts, pairs = Matcher(textures), DisjointSet(range(len(textures))), Counter[int](), {}
    for pair in sorted(combinations(range(len(textures)), 2), key=lambda pair: pair[1] - pair[0]):
        is_settled = linked.connected(*pair) and min(counts[visit] for visit in pair) >= ENOUGH_MATCHES
        if not is_settled and (match := matcher.match(*pair)):
            pairs[pair] = match
            linked.merge(*pair)
            counts.update(pair)
    return pairs


def placements(pairs: Pairs, scale: float) -> dict[int, Placement]:
    """The largest set of visits that are linked, in the frame of its first. `scale` is the textures'."""
    if not pairs:
        return {}
    frames = _chained(pairs)
    agreeing = {
        pair: match
        for pair, match in pairs.items()
        if pair[0] in frames and np.median(_misses(pair, match, frames)) < SEARCH
    }
    for tolerance in (3, 1.5, 1):
        frames = _adjusted(agreeing, frames, tolerance)
    shrink, placed = shrinking(scale), {}
    for visit in sorted(frames):
        own = {pair: match for pair, match in agreeing.items() if visit in pair}
        misses = np.concatenate([_misses(pair, match, frames) for pair, match in own.items()])
        onto_frame = np.linalg.solve(frames[min(frames)] @ shrink, frames[visit] @ shrink)
        placed[visit] = Placement(onto_frame, float(np.median(misses)) / scale, max(m.likeness for m in own.values()))
    return placed


def _chained(pairs: Pairs) -> dict[int, Affine]:
    """A first guess, along the strongest matches."""
    groups = DisjointSet(sorted({visit for pair in pairs for visit in pair}))
    frames = {visit: np.eye(3) for visit in groups}
    for (first, second), match in sorted(pairs.items(), key=lambda item: -item[1].strength):
        if not groups.connected(first, second):
            change = frames[first] @ fitted(match.second, match.first) @ np.linalg.inv(frames[second])
            frames |= {visit: change @ frames[visit] for visit in groups.subset(second)}
            groups.merge(first, second)
    return {visit: frames[visit] for visit in sorted(max(groups.subsets(), key=len))}


def _misses(pair: tuple[int, int], match: Match, frames: Mapping[int, Affine]) -> np.ndarray:
    return np.linalg.norm(moved(match.first, frames[pair[0]]) - moved(match.second, frames[pair[1]]), axis=1)


def _adjusted(pairs: Pairs, frames: Mapping[int, Affine], tolerance: float) -> dict[int, Affine]:
    """Least squares over every patch of every pair. Patches that have slipped count for little."""
    columns = {visit: 3 * position + np.arange(3) for position, visit in enumerate(frames)}
    # Each visit keeps near its own size and direction, and one is held in place.
    stiffness = np.tile([STIFFNESS**2, STIFFNESS**2, 0], len(frames))
    stiffness[:3] = 1e12
    normal, targets = np.diag(stiffness), np.zeros((len(stiffness), 2))
    for pair, match in pairs.items():
        ones, used = np.ones(len(match.first)), np.concatenate([columns[visit] for visit in pair])
        terms = np.column_stack([match.first, ones, -match.second, -ones])
        weighted = terms.T / (1 + (_misses(pair, match, frames) / tolerance) ** 2)
        normal[np.ix_(used, used)] += weighted @ terms
        targets[used] += weighted @ (match.second - match.first)
    solution = np.linalg.solve(normal, targets)
    return {visit: np.eye(3) + np.vstack([solution[own].T, np.zeros(3)]) for visit, own in columns.items()}
