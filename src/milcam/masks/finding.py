"""Finding a root is one decision, and drawing its edge another.

A threshold low enough to find a faint root would swell a clear one, so the bar rises beside high scores.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from milcam.io.images import Mask, Scores
from milcam.io.maps import PLAIN_SOIL
from milcam.masks.cuts import Pieces, weighed_pieces, without_weak_pieces

EDGE_LOGIT = 0.5  # where a clear root ends
DROP = 1.5  # a faint one ends this far below its own crest
CREST_REACH = 0.6  # in root widths
SMOOTHING = 0.18  # likewise
CAUTION = 1.0  # further sureness, for a label
USUAL_SLENDERNESS = 10  # length over width
BLOCK, BLOCK_HALO = 2560, 128  # bounds the memory that a huge scan takes

Window = tuple[slice, slice]


def find_roots(logits: Scores, root_width: float, even: float, least_sureness: float | None = None) -> Mask:
    """The pieces whose crest rises above the log-odds `even`, and that are sure enough. Give `steadied` scores."""
    mask = crests(logits, root_width, even)
    if mask.any():
        pieces = weighed_pieces(mask, logits, root_width, even)
        least = usual_sureness(even) if least_sureness is None else least_sureness
        mask.ravel()[pieces.places] = sureness(pieces)[pieces.members] >= least
    return mask


def sure_roots(logits: Scores, root_width: float, even: float, least_evidence: float) -> Mask:
    """Those fit to teach: a false label does more harm than a root left in doubt."""
    found = find_roots(logits, root_width, even, usual_sureness(even) + CAUTION)
    return without_weak_pieces(found, logits, root_width, least_evidence, even)


def steadied(logits: Scores, root_width: float) -> Scores:
    """A ragged edge would give the centre line spurs, and so length."""
    floored = logits.clip(PLAIN_SOIL)
    return np.asarray(cv2.GaussianBlur(floored, (0, 0), SMOOTHING * root_width, floored), np.float32)


def sureness(pieces: Pieces) -> NDArray[np.float64]:
    """A piece's mean log-odds above the threshold. Length counts a little, so a short root passes if it is clear."""
    return np.asarray(pieces.excess * (pieces.evidence / pieces.excess / USUAL_SLENDERNESS) ** 0.2)


def usual_sureness(even: float) -> float:
    """Where the labels allow a low threshold, they allow less sure pieces too."""
    return float(np.interp(even, (-4, 0), (1, 3)))


def crests(logits: Scores, root_width: float, even: float) -> Mask:
    mask = np.empty(logits.shape, bool)
    for block, shown, inner in blocks(logits.shape):
        mask[block] = (logits[shown] > bar(logits[shown], root_width, even))[inner]
    return mask


def bar(logits: Scores, root_width: float, even: float) -> Scores:
    """The log-odds that each pixel must pass."""
    side = 2 * max(2, round(CREST_REACH * root_width)) + 1
    crest = np.asarray(cv2.dilate(logits, np.ones((side, side), np.uint8)), np.float32)
    crest -= DROP
    return crest.clip(even, max(even, EDGE_LOGIT), out=crest)


def blocks(shape: tuple[int, ...]) -> Iterator[tuple[Window, Window, Window]]:
    """Each block of an image, the same with a margin, and where the block lies within that."""
    for top in range(0, shape[0], BLOCK):
        for left in range(0, shape[1], BLOCK):
            above, before = min(top, BLOCK_HALO), min(left, BLOCK_HALO)
            yield (
                np.s_[top : top + BLOCK, left : left + BLOCK],
                np.s_[top - above : top + BLOCK + BLOCK_HALO, left - before : left + BLOCK + BLOCK_HALO],
                np.s_[above : above + BLOCK, before : before + BLOCK],
            )
