"""Means with the tube as the replicate, and time courses that compare the same windows at every visit."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from milcam.io.files import Record
from milcam.predict.groups import Key, tube_of, window_of

LEAST_SHARED = 0.5  # of the smaller visit's windows, for two visits to be compared


class Mean(NamedTuple):
    mean: float | None
    se: float | None  # None with fewer than two tubes


class Matched(NamedTuple):
    """One visit's point on a time course."""

    mean: float | None
    se: float | None
    filled_windows: int  # missed at this visit, and estimated
    series: int  # the visits of one series rest on the same windows


def tube_mean(rows: Iterable[Record], numerator: str, denominator: str) -> Mean:
    """The mean over tubes of each tube's Σ numerator / Σ denominator. Every tube counts once, however many its rows."""
    ratios = list(_tube_ratios((tube_of(row), row[numerator], row[denominator]) for row in rows).values())
    return Mean(statistics.fmean(ratios) if ratios else None, _standard_error(ratios))


def matched_means(visits: Sequence[Sequence[Record]], numerator: str, denominator: str) -> list[Matched]:
    """`tube_mean` of each visit's rows, as if no window had been missed. With none missed, the two are equal."""
    windows = {window: index for index, window in enumerate(dict.fromkeys(window_of(r) for v in visits for r in v))}
    amounts, areas = np.zeros((2, len(windows), len(visits)))
    for position, rows in enumerate(visits):
        for row in rows:
            amounts[windows[window_of(row)], position] += row[numerator]
            areas[windows[window_of(row)], position] += row[denominator]
    tubes, points = [window[:-1] for window in windows], {}
    for series, linked in enumerate(_linked_visits(areas > 0), start=1):
        own = np.flatnonzero(areas[:, linked].any(axis=1))
        course = _course([tubes[index] for index in own], amounts[own][:, linked], areas[own][:, linked])
        points |= {position: Matched(*point, series) for position, point in zip(linked, course, strict=True)}
    return [points[position] for position in range(len(visits))]


def _linked_visits(seen: NDArray[np.bool_]) -> list[list[int]]:
    shared = seen.T.astype(float) @ seen
    smaller = np.minimum.outer(shared.diagonal(), shared.diagonal())
    count, series = connected_components(shared >= (LEAST_SHARED * smaller).clip(1), directed=False)
    return [np.flatnonzero(series == number).tolist() for number in range(count)]


def _course(
    tubes: Sequence[Key], amounts: NDArray[np.float64], areas: NDArray[np.float64]
) -> Iterator[tuple[float | None, float | None, int]]:
    """The arrays are windows x visits."""
    seen = areas > 0
    usual_areas = areas.sum(axis=1, keepdims=True) / seen.sum(axis=1, keepdims=True)
    expected = _window_plus_visit(amounts / np.where(seen, areas, 1), seen).clip(0)
    amounts, areas = np.where(seen, amounts, expected * usual_areas), np.where(seen, areas, usual_areas)
    for visit in range(seen.shape[1]):
        ratios = _tube_ratios(zip(tubes, amounts[:, visit].tolist(), areas[:, visit].tolist(), strict=True))
        # A tube that was missed whole is an estimate, and no further replicate.
        visited = dict.fromkeys(tube for tube, is_seen in zip(tubes, seen[:, visit], strict=True) if is_seen)
        mean = statistics.fmean(ratios.values()) if ratios else None
        yield mean, _standard_error([ratios[tube] for tube in visited]), int(np.count_nonzero(~seen[:, visit]))


def _window_plus_visit(values: NDArray[np.float64], seen: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The least-squares fit of a window's level plus a visit's: Yates's estimate of a missing plot."""
    shares = seen / seen.sum(axis=1, keepdims=True)
    means = (shares * values).sum(axis=1, keepdims=True)
    normal = np.diag(seen.sum(axis=0)) - shares.T @ seen
    visits = np.linalg.lstsq(normal, (seen * (values - means)).sum(axis=0), rcond=1e-10)[0]
    return np.asarray(means - (shares @ visits)[:, None] + visits)


def _tube_ratios(parts: Iterable[tuple[Key, float, float]]) -> dict[Key, float]:
    amounts, areas = defaultdict[Key, float](float), defaultdict[Key, float](float)
    for tube, amount, area in parts:
        amounts[tube] += amount
        areas[tube] += area
    return {tube: amounts[tube] / area for tube, area in areas.items() if area}


def _standard_error(values: Sequence[float]) -> float | None:
    return float(np.std(values, ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else None
