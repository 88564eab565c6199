"""Length, diameter and the other traits of broken roots, with the unit in every name."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from milcam.traits.tracing import Tracing, trace

Traits = dict[str, float | int | None]
CLASSES_PX, CLASSES_MM = (4.0, 8.0, 16.0), (0.25, 0.5, 1.0, 2.0)


def measure(
    mask: NDArray[Any],
    mm_per_px: float | tuple[float, float] | None = None,
    visible: NDArray[Any] | None = None,
    classes_px: Sequence[float] = CLASSES_PX,
    classes_mm: Sequence[float] = CLASSES_MM,
) -> Traits:
    """Measure the nonzero pixels of a mask.

    `mm_per_px` is a number, or a pixel's width and height; without it, `length_mm` is None and there are no other
    millimetres. Only where `visible` is nonzero counts as root or as area. Diameter classes are given by upper edges.
    """
    if mask.ndim != 2:
        raise ValueError(f"A mask has rows and columns only, but this one has the shape {mask.shape}.")
    if visible is not None and visible.shape != mask.shape:
        raise ValueError(f"The mask has the shape {mask.shape}, but `visible` has {visible.shape}.")
    if mm_per_px is not None and not np.all(np.greater(mm_per_px, 0)):
        raise ValueError("mm_per_px must be above 0, or None if the scale is unknown.")
    roots = mask != 0 if visible is None else (mask != 0) & (visible != 0)
    area = mask.size if visible is None else int(np.count_nonzero(visible))
    return traits_of(trace(roots), area, mm_per_px, classes_px, classes_mm)


def traits_of(
    tracing: Tracing,
    visible_area: int,
    mm_per_px: float | tuple[float, float] | None,
    classes_px: Sequence[float],
    classes_mm: Sequence[float],
) -> Traits:
    in_pixels = _in_unit(tracing, visible_area, "px", (1.0, 1.0), classes_px)
    in_mm: Traits = {}
    if mm_per_px is not None:
        width, height = np.broadcast_to(mm_per_px, 2).tolist()
        in_mm = _in_unit(tracing, visible_area, "mm", (width, height), classes_mm)
    first: Traits = {"length_px": None, "length_mm": None, "tips": tracing.tips, "branch_points": tracing.branch_points}
    return first | in_mm | in_pixels


def _in_unit(
    tracing: Tracing, visible_area: int, unit: str, pixel: tuple[float, float], classes: Sequence[float]
) -> Traits:
    starts, ends = tracing.steps()
    moves, pixel_area = (ends - starts)[:, :2], pixel[0] * pixel[1]
    steps = np.hypot(*(moves * pixel).T)
    # A step's area scales with the pixel's, whatever its direction.
    diameters = (starts + ends)[:, 2] / 2 * pixel_area * np.hypot(*moves.T) / steps.clip(1e-12)
    length, order, seen = float(steps.sum()), np.argsort(diameters), visible_area * pixel_area
    sums = {
        f"length_{unit}": steps,
        f"projected_area_{unit}2": diameters * steps,
        f"surface_{unit}2": math.pi * diameters * steps,
        f"volume_{unit}3": math.pi * diameters**2 / 4 * steps,
    }
    traits: Traits = {name: float(values.sum()) for name, values in sums.items()} | {
        f"area_{unit}2": tracing.area * pixel_area,
        f"visible_area_{unit}2": seen,
        f"length_per_area_{unit}_per_{unit}2": length / seen if seen else None,
        f"branching_per_{unit}": tracing.branch_points / length if length else None,
        f"mean_diameter_{unit}": float(diameters @ steps) / length if length else None,
        f"median_diameter_{unit}": (
            float(diameters[order][np.searchsorted(steps[order].cumsum(), length / 2)]) if length else None
        ),
        f"largest_diameter_{unit}": float(diameters.max()) if length else None,
        f"perimeter_{unit}": float(tracing.edge_steps @ [*pixel, math.hypot(*pixel)]),
    }
    for low, high in pairwise([0, *sorted(set(classes)), math.inf]):
        title = f"{low:g}_to_{high:g}" if high < math.inf else f"over_{low:g}"
        in_class = (diameters > low) & (diameters <= high)
        traits |= {f"{name}_diameter_{title}": float(values[in_class].sum()) for name, values in sums.items()}
    return traits
