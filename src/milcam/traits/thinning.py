"""Guo and Hall's (1989) thinning, looking only beside the pixels that were last removed.

The libraries sweep the whole image for each layer, which takes minutes on a large, thick piece.
"""

import numpy as np
from numpy.typing import NDArray

from milcam.io.images import Mask
from milcam.traits.outlines import Outlines, bordered
from milcam.traits.runs import Indices

AROUND = np.array([(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)])  # from the east, leftward


def _removable() -> tuple[Mask, Mask]:
    """For each pattern of neighbours, in the even and in the odd passes."""
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0, bitorder="little").view(bool)
    sides, corners, next_sides = bits[::2], bits[1::2], np.roll(bits[::2], -1, axis=0)
    filled = np.minimum((sides | corners).sum(axis=0), (corners | next_sides).sum(axis=0))
    is_simple = ((~sides & (corners | next_sides)).sum(axis=0) == 1) & (filled >= 2) & (filled <= 3)
    even, odd = (is_simple & ~((bits[at + 1] | bits[at + 2] | ~bits[at - 1]) & bits[at]) for at in (0, 4))
    return even, odd


REMOVABLE = _removable()


def thinned(levels: NDArray[np.uint8], edge: Indices) -> Indices:
    """The skeleton's flat pixels. `levels` is `bordered`, and is thinned in place."""
    flat, offsets = levels.ravel(), (AROUND @ (levels.shape[1], 1)).tolist()
    edge = np.sort(edge)
    earlier = latest = edge[np.diff(edge, prepend=-1) > 0]
    removable, other = REMOVABLE
    while len(earlier) or len(latest):
        # A pixel is tried in the two passes after a neighbour has gone.
        flat[earlier] += flat[earlier]
        tried = np.concatenate([earlier[flat[earlier] > 0], latest[flat[latest] == 1]])
        flat[tried] = 1
        patterns = np.zeros(len(tried), np.uint8)
        for offset in reversed(offsets):
            patterns += patterns + flat.take(tried + offset)
        flat[removed := tried[removable.take(patterns)]] = 0
        earlier, latest = latest, _neighbours(flat, removed, offsets)
        removable, other = other, removable
    return np.flatnonzero(flat.view(bool))


def centre_pixels(mask: Mask) -> Indices:
    """The skeleton's rows and columns."""
    if not mask.any():
        return np.empty((2, 0), np.intp)
    levels = bordered(mask)
    return np.array(np.divmod(thinned(levels, Outlines(levels).pixels), levels.shape[1])) - 1


def _neighbours(flat: NDArray[np.uint8], pixels: Indices, offsets: list[int]) -> Indices:
    """Each once. Clearing those already found is faster than sorting."""
    parts = []
    for offset in offsets:
        beside = pixels + offset
        parts.append(beside := beside[flat.view(bool).take(beside)])
        flat[beside] = 0
    flat[found := np.concatenate(parts)] = 1
    return found
