"""The report of `predict`: depth profiles, time courses, agreement with tracings, and images to check."""

import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from PIL import Image

from milcam.io.files import Record
from milcam.io.images import Pixels, decode_png, resize
from milcam.predict.store import load_result
from milcam.predict.tables import unit_of
from milcam.report.page import COLOURS, literal, new_figure, write_page
from milcam.report.pictures import Strip, View

MOST_DEPTH_BANDS, MOST_DATES, SHOWN_IMAGES = 12, 8, 4


def write_prediction(
    records: Sequence[Record],
    visits: Sequence[Record],
    failures: Sequence[Record],
    review: Sequence[Record],
    agreement: tuple[Sequence[Record], Record] | None,
    path: Path,
) -> None:
    unit, by_name = unit_of(records), {record["name"]: record for record in records}
    by_length = sorted(records, key=lambda record: -record["traits"]["length_px"])
    spread = [by_length[round(place)] for place in np.linspace(0, len(records) - 1, SHOWN_IMAGES)]
    write_page(
        "prediction.html",
        path,
        images=len(records),
        unit=unit,
        length=sum(record["traits"][f"length_{unit}"] for record in records),
        tubes=len({(visit["experiment"], visit["tube"]) for visit in visits}),
        visits=visits,
        failures=failures,
        plots=[plot for plot in (_depth_profile(visits, unit), _time_course(visits, unit)) if plot],
        fit=agreement[1] if agreement else None,
        agreement_plot=_agreement_plot(*agreement) if agreement else None,
        spread=Strip("", {f"{r['name']}: {r['traits'][f'length_{unit}']:,.0f} {unit}": _thumbnail(r) for r in spread}),
        review=Strip(
            "", {f"{r['name']}: {r['reason']}": _thumbnail(by_name[r["name"]]) for r in review[: 2 * SHOWN_IMAGES]}
        ),
    )


def _thumbnail(record: Record) -> Pixels:
    result = load_result(Path(record["stored"]))
    overlay = np.asarray(Image.open(io.BytesIO(result.overlay_jpg)))
    return View(resize(decode_png(result.mask_png), overlay.shape) > 0).photo(overlay)


def _density(visits: Sequence[Record], unit: str, key: Callable[[Record], Any]) -> dict[Any, float]:
    """Length per area seen, so that more images do not look like more roots."""
    sums: dict[Any, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for visit in visits:
        sums[key(visit)] += visit[f"length_{unit}"], visit[f"visible_area_{unit}2"]
    return {group: length / area for group, (length, area) in sorted(sums.items()) if area}


def _depth_profile(visits: Sequence[Record], unit: str) -> Figure | None:
    has_depth = any(visit["depth_cm"] is not None for visit in visits)
    column = "depth_cm" if has_depth else "window"
    placed = [visit for visit in visits if (visit[column] is not None if has_depth else visit[column].isdecimal())]
    if not placed:
        return None
    depths = np.unique([float(visit[column]) for visit in placed])
    bands = np.array_split(depths, min(len(depths), MOST_DEPTH_BANDS))
    band_of = {depth: band.mean() for band in bands for depth in band}
    dates = np.unique([visit["date"] for visit in placed])
    periods = np.array_split(dates, min(len(dates), MOST_DATES))
    figure, (panel,) = new_figure(width=5.8)
    for period, colour in zip(periods, colormaps["viridis"](np.linspace(0, 0.9, len(periods))), strict=True):
        own = [visit for visit in placed if visit["date"] in period]
        profile = _density(own, unit, lambda visit: band_of[float(visit[column])])
        title = " to ".join(dict.fromkeys([period[0], period[-1]])) or "no date"
        panel.plot(list(profile.values()), list(profile), marker="o", color=colour, label=title)
    panel.set(
        title="Depth profile", xlabel=f"length per area, {unit}/{unit}²", ylabel="depth, cm" if has_depth else "window"
    )
    panel.set_xlim(left=0)
    panel.locator_params(axis="x", nbins=4)
    panel.invert_yaxis()
    figure.legend(loc="outside right center", frameon=False, fontsize="small")
    return figure


def _time_course(visits: Sequence[Record], unit: str) -> Figure | None:
    dated, by_tube = [visit for visit in visits if visit["date"]], defaultdict(list)
    for visit in dated:
        by_tube[visit["experiment"], visit["tube"]].append(visit)
    if not dated:
        return None
    figure, (panel,) = new_figure(width=5.8)
    is_few, is_mixed = len(by_tube) <= len(COLOURS), len({experiment for experiment, _ in by_tube}) > 1
    for (experiment, tube), own in by_tube.items():
        course = _density(own, unit, lambda visit: date.fromisoformat(visit["date"]))
        style = {"label": literal(f"{experiment * is_mixed} tube {tube}".strip())} if is_few else {"color": "silver"}
        panel.plot(list(course), list(course.values()), marker=".", linewidth=1, **style)
    overall = _density(dated, unit, lambda visit: date.fromisoformat(visit["date"]))
    panel.plot(list(overall), list(overall.values()), marker="o", color="black", label="all tubes")
    panel.xaxis.set_major_locator(locator := AutoDateLocator(maxticks=7))
    panel.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    panel.set(title="Time course", ylabel=f"length per area, {unit}/{unit}²", ylim=(0, None))
    figure.legend(loc="outside right center", frameon=False, fontsize="small")
    return figure


def _agreement_plot(pairs: Sequence[Record], fit: Record) -> Figure:
    figure, (panel,) = new_figure()
    unit = fit["unit"]
    theirs, ours = ([pair[f"{who}length_{unit}"] for pair in pairs] for who in ("traced_", ""))
    panel.scatter(theirs, ours, s=16)
    panel.axline((0, 0), slope=1, color="grey", linestyle=":", label="equal")
    if fit["slope"] is not None:
        panel.axline((0, fit["intercept"]), slope=fit["slope"], color=COLOURS[1], label="fitted")
    panel.set(xlabel=f"traced length, {unit}", ylabel=f"milcam's length, {unit}")
    panel.legend(frameon=False)
    return figure
