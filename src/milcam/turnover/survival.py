"""Kaplan–Meier survival of the roots whose birth was seen. Those that are still there are censored."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.stats import CensoredData, ecdf, norm, t

from milcam.io.files import Record
from milcam.predict.groups import Key, tube_of
from milcam.settings.predict import Measuring
from milcam.turnover.lines import Values

BOUNDS = ("", "_low", "_high")


def survival_curve(roots: Sequence[Record]) -> list[Record]:
    """One row a step, from day 0, with a 95 % interval on the log-log scale."""
    if not (born := [root for root in roots if root["birth_known"]]):
        return []
    lifespans = CensoredData.right_censored(*([root[key] for root in born] for key in ("lifespan_days", "censored")))
    curve = ecdf(lifespans).sf
    days, shares = np.append(0, curve.quantiles), np.append(1, curve.probabilities)
    with np.errstate(all="ignore"):  # there is no interval until a root has gone, or once all have
        widening = np.exp(_margin(born, days) / -np.log(shares))
        lows, highs = np.fmin(shares**widening, shares), np.where(shares > 0, shares ** (1 / widening), np.nan)
    steps = np.column_stack([days, shares, lows, np.where(np.isnan(highs), np.fmin.accumulate(highs), highs)])
    return [dict(zip(("days", *(f"survival{end}" for end in BOUNDS)), step, strict=True)) for step in steps.tolist()]


def _margin(roots: Sequence[Record], days: Values) -> Values:
    """Of the log of survival. Roots of a tube share its fate, so Greenwood's is widened to what the tubes show."""
    numbers: dict[Key, int] = {}
    tubes = [numbers.setdefault(tube_of(root), len(numbers)) for root in roots]
    ended, gone = np.zeros((2, len(numbers), len(days)))
    places: Any = tubes, np.searchsorted(days, [root["lifespan_days"] for root in roots])
    np.add.at(ended, places, 1)
    np.add.at(gone, places, [not root["censored"] for root in roots])
    at_risk = ended[:, ::-1].cumsum(axis=1)[:, ::-1]
    hazard, left = gone.sum(axis=0) / at_risk.sum(axis=0), (at_risk - gone).sum(axis=0)
    margin = norm.isf(0.025) * np.sqrt((hazard / left).cumsum())
    if (count := len(numbers)) > 1:
        influences = ((gone - hazard * at_risk) / left).cumsum(axis=1)
        margin = np.maximum(margin, t.isf(0.025, count - 1) * np.sqrt(count * influences.var(axis=0, ddof=1)))
    return np.asarray(margin)


def lifespan(roots: Sequence[Record]) -> Record:
    """The median is empty until half are gone."""
    curve, born = survival_curve(roots), [root for root in roots if root["birth_known"]]
    counts = {"roots": len(roots), "roots_born": len(born), "roots_born_and_gone": sum(not r["censored"] for r in born)}
    return counts | {
        f"median_lifespan_days{end}": next(
            (step["days"] for step in curve if step[f"survival{end}"] <= 0.5 + 1e-9), None
        )
        for end in BOUNDS
    }


def with_diameter_classes(roots: Sequence[Record], settings: Measuring, unit: str) -> list[Record]:
    """By the diameter at first sight. A later one would make thick roots look long-lived for having lived long."""
    edges = settings.diameter_classes_mm if unit == "mm" else settings.diameter_classes_px
    classes = list(pairwise([0, *sorted(set(edges)), math.inf]))

    def title(diameter: float) -> str:
        low, high = next(bounds for bounds in classes if diameter <= bounds[1])
        return f"{low:g} to {high:g} {unit}" if high < math.inf else f"{low:g} {unit} or more"

    return [root | {"diameter_class": title(root[f"first_diameter_{unit}"])} for root in roots]
