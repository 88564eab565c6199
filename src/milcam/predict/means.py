"""Means with the tube as the replicate, and time courses that compare the same windows."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from milcam.io.files import Record
from milcam.predict.groups import Key, tube_of, window_of

LEAST_SHARED = 0.5  # of a visit's windows, for it to be compared with a fuller one


class Mean(NamedTuple):
    mean: float | None
    se: float | None  # None with fewer than two tubes


class Matched(NamedTuple):
    """One visit's point on a time course."""

    mean: float | None
    se: float | None
    windows: int  # that it shares with its reference
    reference: int  # the position of the visit that it was compared with


def tube_mean(rows: Iterable[Record], numerator: str, denominator: str) -> Mean:
    """The mean over tubes of each tube's Σ numerator / Σ denominator. Every tube counts once, however many its rows."""
    amounts, areas = defaultdict[Key, float](float), defaultdict[Key, float](float)
    for row in rows:
        amounts[tube := tube_of(row)] += row[numerator]
        areas[tube] += row[denominator]
    ratios = [amounts[tube] / area for tube, area in areas.items() if area]
    error = float(np.std(ratios, ddof=1)) / math.sqrt(len(ratios)) if ratios[1:] else None
    return Mean(statistics.fmean(ratios) if ratios else None, error)


def matched_means(visits: Sequence[Sequence[Record]], numerator: str, denominator: str) -> list[Matched]:
    """Each visit against the one with the most windows, on the windows that the two share.

    With no window missed, this is each visit's `tube_mean`. A visit that shares too few is a reference itself.
    """
    windows = [{window_of(row) for row in rows if row[denominator]} for rows in visits]
    references, points = list[int](), {}

    def mean(visit: int, among: set[Key]) -> Mean:
        return tube_mean((row for row in visits[visit] if window_of(row) in among), numerator, denominator)

    for visit in sorted(range(len(visits)), key=lambda visit: (len(windows[visit]), visit), reverse=True):
        enough = max(1, LEAST_SHARED * len(windows[visit]))
        reference = next((other for other in references if len(windows[other] & windows[visit]) >= enough), visit)
        references += [visit] * (reference == visit)
        shared = windows[reference] & windows[visit]
        (level, error), then, whole = mean(visit, shared), mean(reference, shared), mean(reference, windows[reference])
        if level is not None and then.mean is not None and whole.mean is not None:
            # What the missed windows add is scaled down with the rest, but never up: a few early roots would explode.
            level += (whole.mean - then.mean) * (level / then.mean if level < then.mean else 1)
        points[visit] = Matched(level, error, len(shared), reference)
    return [points[visit] for visit in range(len(visits))]
