"""Kaplan–Meier survival of the roots whose birth was seen. Those that are still there are censored."""

import math
import warnings
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.stats import CensoredData, ecdf

from milcam.io.files import Record
from milcam.settings.predict import Measuring

BOUNDS = ("", "_low", "_high")


def survival_curve(roots: Sequence[Record]) -> list[Record]:
    """One row a step, from day 0, with Greenwood's 95 % interval."""
    if not (born := [root for root in roots if root["birth_known"]]):
        return []
    lifespans = CensoredData.right_censored(*([root[key] for root in born] for key in ("lifespan_days", "censored")))
    curve = ecdf(lifespans).sf
    with warnings.catch_warnings(action="ignore"):  # there is none until a root has gone, or once all have
        interval = curve.confidence_interval(method="log-log")
    shares = np.append(1, curve.probabilities)
    lows, highs = (np.append(1, bound.probabilities) for bound in (interval.low, interval.high))
    steps = np.column_stack([np.append(0, curve.quantiles), shares, np.fmin(lows, shares), np.fmin.accumulate(highs)])
    return [dict(zip(("days", *(f"survival{end}" for end in BOUNDS)), step, strict=True)) for step in steps.tolist()]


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
