"""A skeleton as paths of pixels, without the spurs that a rough edge or a blunt end gives it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from milcam.traits.runs import Indices, linked_groups, ranges

PRUNING_ROUNDS = 4


class Skeleton(NamedTuple):
    """One entry a pixel, in reading order."""

    pixels: Indices  # flat
    depths: NDArray[np.float64]  # the distance to the soil
    pieces: Indices


class Paths(NamedTuple):
    """Each runs from one tip or junction to the next."""

    members: Indices  # positions in the skeleton, path after path
    counts: Indices

    @property
    def ends(self) -> Indices:
        """The first members, and the last."""
        stops = self.counts.cumsum()
        return self.members[np.stack([stops - self.counts, stops - 1])]

    @property
    def arms(self) -> Indices:
        """How many paths meet at each of the `ends`: 1 at a tip, 2 on a loop or a lone pixel, more at a junction."""
        ends = self.ends
        return np.bincount(ends.ravel())[ends]


def pruned(skeleton: Skeleton, width: int) -> tuple[Skeleton, Paths]:
    paths = _paths(skeleton, width)
    for _ in range(PRUNING_ROUNDS):
        ends, is_tip = paths.ends, paths.arms == 1
        bases, (rows, columns) = np.where(is_tip[0], ends[1], ends[0]), np.divmod(skeleton.pixels[ends], width)
        reaches = np.maximum(np.hypot(rows[0] - rows[1], columns[0] - columns[1]), paths.counts / 2)
        # A spur stays within, or barely leaves, the root that it starts from.
        is_spur = (is_tip[0] != is_tip[1]) & (reaches < 1.5 * skeleton.depths[bases] + 2)
        if not is_spur.any():
            break
        kept = np.ones(len(skeleton.pixels), bool)
        kept[paths.members[np.repeat(is_spur, paths.counts)]] = False
        kept[bases[is_spur]] = True
        skeleton = Skeleton(skeleton.pixels[kept], skeleton.depths[kept], skeleton.pieces[kept])
        paths = _paths(skeleton, width)
    return skeleton, paths


def branch_points(skeleton: Skeleton, paths: Paths) -> int:
    """Thinning splits a crossing into two junctions close together. They count as one."""
    ends, is_junction = paths.ends, paths.arms > 2
    is_short = is_junction.all(axis=0) & (paths.counts - 2 < skeleton.depths[ends].sum(axis=0))
    return len(np.unique(linked_groups(len(skeleton.pixels), *ends[:, is_short])[ends[is_junction]]))


def _paths(skeleton: Skeleton, width: int) -> Paths:
    ones, others = _links(skeleton.pixels, width)
    # Each link is two steps, one each way. A step's opposite differs from it in the last bit.
    tails, heads = np.column_stack([ones, others]).ravel(), np.column_stack([others, ones]).ravel()
    steps, degrees = np.arange(len(tails)), np.bincount(tails, minlength=len(skeleton.pixels))
    is_stop = degrees != 2
    on_rings = np.flatnonzero(np.bincount(skeleton.pieces, is_stop)[skeleton.pieces] == 0)
    is_stop[on_rings[np.unique(skeleton.pieces[on_rings], return_index=True)[1]]] = True
    both_ways = np.bincount(tails, steps, len(degrees)).astype(np.intp)
    last, to_go = _followed(np.where(is_stop[heads], steps, both_ways[heads] - (steps ^ 1)))
    forward = steps[last < last[steps ^ 1]]
    finals = forward[to_go[forward] == 0]
    counts, stops, lone = to_go[finals ^ 1] + 2, np.zeros(len(steps), np.intp), np.flatnonzero(degrees == 0)
    stops[finals] = counts.cumsum()
    members, places = np.empty(counts.sum(), np.intp), stops[last[forward]] - to_go[forward] - 1
    members[places - 1], members[places] = tails[forward], heads[forward]
    return Paths(np.concatenate([members, lone]), np.concatenate([counts, np.ones_like(lone)]))


def _followed(onward: Indices) -> tuple[Indices, Indices]:
    """Where each chain ends, at an entry that names itself, and how far off that is. Each round doubles the stride."""
    distances = (onward != np.arange(len(onward))).astype(np.intp)
    open_ = np.flatnonzero(distances)
    while len(open_ := open_[distances[onward[open_]] > 0]):
        distances[open_] += distances[onward[open_]]
        onward[open_] = onward[onward[open_]]
    return onward, distances


def _links(pixels: Indices, width: int) -> tuple[Indices, Indices]:
    """A diagonal step counts only where two straight ones cannot make it, or every corner would be a junction."""
    firsts = np.searchsorted(pixels, pixels + width - 1)
    counts = np.searchsorted(pixels, pixels + width + 1, "right") - firsts
    uppers, lowers = np.repeat(np.arange(len(pixels)), counts), ranges(firsts, counts)
    slants, has_right = pixels[lowers] - pixels[uppers] - width, np.append(np.diff(pixels) == 1, False)
    is_corner = has_right[uppers - (slants < 0)] | has_right[lowers - (slants > 0)]
    kept, lefts = (slants == 0) | ~is_corner, np.flatnonzero(has_right)
    return np.concatenate([lefts, uppers[kept]]), np.concatenate([lefts + 1, lowers[kept]])
