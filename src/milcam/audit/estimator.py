"""A group's true total from the model's lengths everywhere and the true ones in a sample."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from milcam.audit.sampling import EMPTY_SHARE, Values

FEWEST_AUDITED = 8  # with fewer, the interval holds too seldom
# A model's large errors are rare, and mostly missed roots. A sample that holds none looks surer than it is, so the
# interval allows for one more, of this many mean lengths.
UNSEEN_FALSE, UNSEEN_MISS = 0.5, 2.0


class Interval(NamedTuple):
    total: float
    low: float
    high: float


def bound_total(predicted: Values, audited: Values, true: Values, probabilities: Values) -> Interval | None:
    """`predicted` is the model's length of every unit, and `audited` that of the sampled ones.

    This is the survey sampler's regression estimator, with a 95 % interval.
    """
    if len(true) == len(predicted):
        return Interval(*[float(true.sum())] * 3)
    if np.count_nonzero(probabilities < 1) < FEWEST_AUDITED:
        return None
    mean, stands_for = predicted.mean() or 1.0, 1 / probabilities
    terms, totals = np.column_stack([np.ones_like(audited), audited / mean]), [len(predicted), predicted.sum() / mean]
    trust = stands_for / (audited / mean + EMPTY_SHARE)
    inverse = np.linalg.pinv((terms.T * trust) @ terms)
    residuals = true - terms @ inverse @ (terms.T * trust) @ true
    weights = stands_for + (totals - stands_for @ terms) @ inverse @ terms.T * trust
    leverage = np.einsum("ij,jk,ik->i", terms, inverse, terms) * trust
    total, left_out = float(weights @ true), 1 - probabilities
    variance = left_out @ ((weights * residuals) ** 2 / np.maximum(1 - leverage, 0.2))
    unseen = np.mean(left_out * stands_for**2) * (np.array([UNSEEN_FALSE, UNSEEN_MISS]) * total / len(predicted)) ** 2
    below, above = stdtrit(np.count_nonzero(left_out) - 2, 0.975) * np.sqrt(variance + unseen)
    return Interval(*(max(float(true.sum()), float(value)) for value in (total, total - below, total + above)))
