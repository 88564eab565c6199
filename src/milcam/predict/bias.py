"""Bias, its interval and the limits of agreement, for lengths that were both measured and traced."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from milcam.io.files import Record
from milcam.predict.groups import Key, tube_of, window_of

FEWEST_TUBES, FEWEST_UNITS = 5, 3


class Pair(NamedTuple):
    details: Record  # with `image`
    ours: float
    traced: list[float]  # one for each tracer

    @property
    def theirs(self) -> float:
        return statistics.median(self.traced)


def bias_statistics(pairs: Sequence[Pair]) -> Record:
    ours, theirs = np.array([(pair.ours, pair.theirs) for pair in pairs]).T
    fit, spread = line_fit(ours, theirs), deviation((ours - theirs).tolist())
    replicate, units = _replicates(pairs)
    sums = np.array([(ours[own].sum(), theirs[own].sum(), len(own)) for own in units])
    bias_low, bias_high = _interval(sums[:, 0] - sums[:, 1], sums[:, 2], fit["mean_bias"])
    ratio = _interval(100 * (sums[:, 0] - sums[:, 1]), sums[:, 1], fit["total_bias_percent"])
    variances = [statistics.variance(pair.traced) for pair in pairs if pair.traced[1:]]
    return fit | {
        "mean_length_where_none_traced": float(ours[theirs == 0].mean()) if (theirs == 0).any() else None,
        "mean_bias_low": bias_low,
        "mean_bias_high": bias_high,
        "total_bias_percent_low": None if ratio[0] is None else max(ratio[0], -100.0),
        "total_bias_percent_high": ratio[1],
        "interval_over": f"{len(units)} {replicate}",
        "agreement_low": None if spread is None else fit["mean_bias"] - 1.96 * spread,
        "agreement_high": None if spread is None else fit["mean_bias"] + 1.96 * spread,
        "difference_sd": spread,
        "between_tracers_sd": math.sqrt(statistics.fmean(variances)) if variances else None,
    }


def line_fit(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> Record:
    slope, intercept = np.polyfit(theirs, ours, 1).tolist() if np.ptp(theirs) else (None, None)
    has_r2 = len(ours) > 2 and np.ptp(theirs) and np.ptp(ours)  # any two points lie on a line
    return {
        "r2": float(np.corrcoef(theirs, ours)[0, 1] ** 2) if has_r2 else None,
        "slope": slope,
        "intercept": intercept,
        "mean_bias": float(np.mean(ours - theirs)),
        "total_bias_percent": float(100 * (ours.sum() / theirs.sum() - 1)) if theirs.sum() else None,
    }


def deviation(values: Sequence[float]) -> float | None:
    return float(np.std(values, ddof=1)) if values[1:] else None


def _replicates(pairs: Sequence[Pair]) -> tuple[str, list[list[int]]]:
    """Images of one tube err alike. Where tubes are few, windows are the best that can be had."""

    def positions(key: Callable[[Record], Key]) -> list[list[int]]:
        units = defaultdict(list)
        for position, pair in enumerate(pairs):
            units[key(pair.details)].append(position)
        return list(units.values())

    tubes, windows = positions(tube_of), positions(window_of)
    if len(tubes) >= FEWEST_TUBES:
        return "tubes", tubes
    return "windows" if pairs[0].details.get("tube") else "images", windows


def _interval(
    parts: NDArray[np.float64], wholes: NDArray[np.float64], ratio: float | None
) -> tuple[float, float] | tuple[None, None]:
    """95 % around Σ parts / Σ wholes, by the jackknife and Student's t."""
    if ratio is None or np.count_nonzero(wholes) < FEWEST_UNITS:
        return None, None
    without_one, freedom = (parts.sum() - parts) / (wholes.sum() - wholes), len(parts) - 1
    reach = float(stdtrit(freedom, 0.975) * math.sqrt(freedom * without_one.var()))
    return ratio - reach, ratio + reach
