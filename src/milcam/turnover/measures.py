"""A window's history as numbers: what came and went in each interval, and each root at each visit."""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from milcam.io.files import Record
from milcam.io.images import Mask
from milcam.turnover.lines import Values
from milcam.turnover.lives import lives
from milcam.turnover.texture import shrinking
from milcam.turnover.window import History

PixelSize = tuple[float, float] | None


def changed(history: History, time: int) -> tuple[Mask, Mask]:
    """The points that are new at this visit, and those that are gone, where it and the one before both see the soil."""
    atlas, (before, now) = history.atlas, history.alive[time - 1 : time + 1]
    shared = history.signs.in_view[time - 1 : time + 1].all(axis=0)
    least = atlas.tolerance[time]
    new, gone = (atlas.runs.without_short(own & shared, least, least) for own in (now & ~before, before & ~now))
    return new, gone


def intervals(history: History, pixel_size: PixelSize) -> Iterator[Record]:
    """`earlier` and `later` are positions in the series."""
    units, standing = _units(history, pixel_size), history.alive & ~history.signs.is_struck
    for time, (earlier, later) in enumerate(pairwise(history.placed), start=1):
        shared, area = history.signs.in_view[time - 1 : time + 1].all(axis=0), _shared_area(history, earlier, later)
        parts = {"standing_before": standing[time - 1] & shared, "standing": standing[time] & shared}
        parts |= zip(("produced", "lost"), changed(history, time), strict=True)
        row: Record = {"earlier": earlier, "later": later}
        for unit, (lengths, _, pixel_area) in units.items():
            row |= {f"{name}_{unit}": float(lengths @ points) for name, points in parts.items()}
            row[f"shared_area_{unit}2"] = area * pixel_area
        yield row


def roots(history: History, pixel_size: PixelSize) -> Iterator[Record]:
    """In order of appearance. Visits are positions in the series, and a root's sizes are those of its part in view."""
    units, numbers = _units(history, pixel_size), list(history.placed)
    shown = history.alive & history.signs.in_view & ~history.signs.is_struck
    for life in sorted(lives(history.atlas, history.alive, history.signs.in_view), key=lambda life: life.first):
        sightings = []
        for time in (time for time in range(life.first, life.last + 1) if shown[time, life.points].any()):
            own, sizes = life.points.start + np.flatnonzero(shown[time, life.points]), {}
            for unit, (lengths, widening, _) in units.items():
                sizes[f"length_{unit}"] = float(lengths[own].sum())
                sizes[f"diameter_{unit}"] = float(np.median(history.atlas.diameters[time, own] * widening[own]))
            x, y = history.atlas.places[time, own[len(own) // 2]].tolist()
            sightings.append({"visit": numbers[time], "x": x, "y": y} | sizes)
        before, after = (None if time is None else numbers[time] for time in (life.absent_before, life.absent_after))
        if sightings:
            yield {"sightings": sightings, "absent_before": before, "absent_after": after}


def _units(history: History, pixel_size: PixelSize) -> dict[str, tuple[Values, Values, float]]:
    """Each point's length, what a pixel of its diameter measures, and a pixel's area. Pixels need not be square."""
    atlas = history.atlas
    units: dict[str, tuple[Values, Values, float]] = {"px": (atlas.lengths, np.ones_like(atlas.lengths), 1.0)}
    if pixel_size and history.placed:
        stretch = np.hypot(*(atlas.runs.headings(atlas.places[-1], 6) * pixel_size).T).clip(min(pixel_size))
        area = pixel_size[0] * pixel_size[1]
        units["mm"] = atlas.lengths * stretch, area / stretch, area
    return units


def _shared_area(history: History, earlier: int, later: int) -> float:
    shrink, view = shrinking(history.scale), history.views[later]
    onto = shrink @ np.linalg.solve(history.placed[later].onto_frame, history.placed[earlier].onto_frame)
    laid = cv2.warpAffine(
        history.views[earlier].astype(np.float32), (onto @ np.linalg.inv(shrink))[:2], view.shape[::-1]
    )
    return float(laid[view].sum() / history.scale**2)
