"""How lenient to be, from bag labels. A lower threshold finds more in root bags; what it adds in soil bags is false."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from milcam.io.images import Scores
from milcam.masks.cuts import weighed_pieces
from milcam.masks.finding import crests, sureness, usual_sureness

LADDER = np.arange(1.5, -3.6, -0.5)  # thresholds in log-odds, from strict to lenient
USUAL_EVEN = -1.0
USUAL_TILES = 16  # so many soil tiles count as much as the usual threshold does
NEARLY_AS_GOOD = 0.02  # as a share of the best rung's worth

Curve = NDArray[np.float64]  # a value for each rung


def length_per_pixel(maps: Iterable[Scores], weights: Sequence[float], root_width: float) -> Curve:
    lengths, area = np.zeros(len(LADDER)), 1e-9
    for logits, weight in zip(maps, weights, strict=True):
        area += weight * logits.size
        for rung in np.flatnonzero(logits.max() > LADDER):
            even = float(LADDER[rung])
            pieces = weighed_pieces(crests(logits, root_width, even), logits, root_width, even)
            lengths[rung] += weight * pieces.outline[sureness(pieces) >= usual_sureness(even)].sum() / 2
    return lengths / area


def fit_threshold(root: Curve, soil: Curve, false_cost: float) -> float:
    """The log-odds at which the root bags' length, less `false_cost` times the soil bags', is greatest.

    Roots that the labeller missed lie in soil bags at every rung, and so move nothing. Rungs that are nearly as good
    are averaged, or one piece would decide.
    """
    if not (found := root > 0).any():
        return USUAL_EVEN
    worth = (root - false_cost * soil)[found]
    return float(softmax(worth / (NEARLY_AS_GOOD * root[found][worth.argmax()])) @ LADDER[found])


def hedged(even: float, soil_tiles: int) -> float:
    """A few clean soil tiles do not show that all the others are clean."""
    return USUAL_EVEN + (even - USUAL_EVEN) * soil_tiles / (soil_tiles + USUAL_TILES)
