"""Who is drawn, and with what probability.

Each unit holds a ticket, a uniform number divided by its weight, and the sample is the lowest tickets (priority
sampling; Duffield, Lund and Thorup 2007). Any number of lowest tickets is a valid sample, so it can be enlarged, and
what has been answered so far gives an interval already.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Values = NDArray[np.float64]

EMPTY_SHARE = 1.0  # of the mean length, added to each: an image that looks empty may hold much that was missed


def weights_of(lengths: Values) -> Values:
    """More root weighs more."""
    return np.asarray(np.sqrt(lengths / (lengths.mean() or 1) + EMPTY_SHARE))


def tickets_of(weights: Values, rng: Generator) -> Values:
    return (1 - rng.random(len(weights))) / weights


def probabilities(weights: Values, first_left_out: float) -> Values:
    """Given the lowest ticket that is not in the sample, which is infinite if all are."""
    return np.minimum(1.0, weights * first_left_out)
