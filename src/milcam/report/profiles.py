"""The figures of a summary: its own rows, the depth profile at each campaign, and the time course."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from milcam.io.files import Record
from milcam.predict.groups import depth_column, grouped, text_of
from milcam.predict.summary import DEPTH_COLUMNS, TIME_COLUMNS, first_of, per_area, unit_of
from milcam.report.figures import MOST_PANELS, Plot, draw, save_figure, title_of

AUDITED = ("audited_per_area", "audited_per_area_low", "audited_per_area_high")


class Profile(NamedTuple):
    figure: Figure
    by: Sequence[str]
    values: list[Record]


def write_profiles(
    rows: Sequence[Record], by: Sequence[str], summary_by: Callable[[Sequence[str]], list[Record]], folder: Path
) -> dict[str, Profile]:
    """`rows` are those of traits.tsv. A figure is left out where they lack what it needs."""
    groups = [column for column in by if column not in (*DEPTH_COLUMNS, *TIME_COLUMNS, "season")]
    while (
        len(grouped(rows, groups)) > MOST_PANELS
    ):  # the column with the most values, such as the tube, is averaged over
        groups.remove(max(groups, key=lambda column: len(grouped(rows, [column]))))
    depth, time = first_of(DEPTH_COLUMNS, by) or "depth_class", first_of(TIME_COLUMNS, by) or time_column(rows)
    known = {column for column in (depth, time) if any(text_of(row, column) for row in rows)}
    wanted = {"summary": by}
    if depth in known:
        wanted["depth_profile"] = [*groups, depth, *[time] * (len(grouped(rows, [time])) > 1)]
    if time in known:
        wanted["time_course"] = [*groups, time]
    folder.mkdir(parents=True, exist_ok=True)
    profiles = {}
    for name, columns in wanted.items():
        values = [row | _audited_per_area(row, unit_of(rows)) for row in summary_by(columns)]
        plot = _plot(columns, values, unit_of(rows), depth_column(rows))
        named = [row | {plot.place: title_of(row, by) or "all"} for row in values if plot.along == "categories"]
        if figure := draw(named or values, plot):
            save_figure(figure, values, folder / name)
            profiles[name] = Profile(figure, columns, values)
    return profiles


def time_column(rows: Sequence[Record]) -> str:
    """A sheet's own `campaign` may hold names or numbers."""
    return "campaign" if _are_dates(rows, "campaign") else "date"


def _are_dates(rows: Sequence[Record], column: str) -> bool:
    try:
        return all(date.fromisoformat(cell) for cell in {text_of(row, column) for row in rows} - {""})
    except ValueError:
        return False


def _plot(by: Sequence[str], values: Sequence[Record], unit: str, depths: str) -> Plot:
    depth, time = first_of(DEPTH_COLUMNS, by), first_of(TIME_COLUMNS, by)
    groups = [column for column in by if column not in (*DEPTH_COLUMNS, *TIME_COLUMNS)]
    value, label = f"{'matched_' * bool(time)}{per_area(unit)}", f"Root length per area ({unit}/{unit}²)"
    plot = Plot("categories", "", value, f"{value}_se", label, count="tubes" * any(row["tubes"] > 1 for row in values))
    plot = replace(plot, interval=AUDITED, interval_label="audited,\n95 % interval")
    if depth:
        title = "Depth (cm)" if depths == "depth_cm" else "Window"
        plot = replace(plot, along="depth", place=f"mean_{depths}", place_label=title, lines=groups, count="")
        seasons = ["season"] if len({row.get("season") for row in values}) > 1 and "season" not in by else []
        return replace(plot, lines=[time], panels=[*groups, *seasons], is_ordered=True) if time else plot
    if time and _are_dates(values, time):
        return replace(
            plot, along="time", place=time, lines=groups, breaks=["matched_to", "season"], count="matched_windows"
        )
    return plot


def _audited_per_area(row: Record, unit: str) -> Record:
    """An audit bounds a group's total length, so it is drawn over the group's total area."""
    totals = [row.get(f"audited_length_{unit}{end}") for end in ("", "_low", "_high")]
    area = row[f"visible_area_{unit}2"]
    return {name: total / area for name, total in zip(AUDITED, totals, strict=True) if total is not None and area}
