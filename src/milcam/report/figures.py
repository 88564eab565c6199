"""Figures for a paper: points with error bars along depth, time or categories, saved with their values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill
from typing import Any, Literal

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.dates import AutoDateLocator, DateFormatter, datestr2num
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from milcam.io.files import Record, write_table, written
from milcam.predict.groups import grouped, text_of
from milcam.report.page import COLOURS, literal, new_figure

MOST_PANELS, MOST_CATEGORIES, MOST_COUNTS = 16, 80, 60
MARKERS = "osD^vP<X"
LEGEND: Any = {"frameon": False, "fontsize": "small", "handletextpad": 0.4}
EDITABLE_TEXT: Any = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "milcam"}


@dataclass(frozen=True)
class Plot:
    """Which column goes where. A row with an empty `place` or `value` is not drawn."""

    along: Literal["depth", "time", "categories"]
    place: str  # a number, an ISO date or a name
    value: str
    error: str  # half the length of the error bar
    value_label: str
    place_label: str = ""
    lines: Sequence[str] = ()  # one colour for each group of these columns
    panels: Sequence[str] = ()
    breaks: Sequence[str] = ()  # a line joins only points that agree in these
    is_ordered: bool = False  # the lines are dates: they get a colour scale, and of many only some are drawn
    count: str = ""  # written beside each point
    interval: tuple[str, str, str] = ("", "", "")  # a second estimate, with its low and high
    interval_label: str = ""


def save_figure(figure: Figure, values: Sequence[Record], stem: Path) -> None:
    """`stem`.svg and .pdf, whose text can be edited, and the plotted values as .tsv."""
    with rc_context(EDITABLE_TEXT):
        for suffix, undated in ((".svg", {"Date": None}), (".pdf", {"CreationDate": None})):
            with written(stem.with_name(stem.name + suffix)) as partial:
                figure.savefig(partial, metadata=undated)
            figure.set_layout_engine(None)  # the layout stands, and takes longer than the drawing
    write_table(stem.with_name(f"{stem.name}.tsv"), values)


def draw(rows: Sequence[Record], plot: Plot) -> Figure | None:
    if not (rows := [row for row in rows if text_of(row, plot.place) and row.get(plot.value) is not None]):
        return None
    if plot.along == "categories":
        return _categories(rows, plot)
    is_crowded = len(grouped(rows, plot.lines)) > len(COLOURS) and not plot.is_ordered
    lines, split = ((), [*plot.panels, *plot.lines]) if is_crowded else (plot.lines, plot.panels)
    groups = grouped(rows, split)
    shown = list(groups.values())[:MOST_PANELS]
    across = _panels_across(shown, split, 4 if plot.along == "depth" else 2)
    width = {"depth": 4.8 if len(shown) == 1 else 3.0, "time": 7.2 if len(shown) == 1 else 5.0}[plot.along]
    figure, panels = new_figure(across, math.ceil(len(shown) / across), width + 0.9 * plot.is_ordered)
    keys: dict[str, Line2D] = {}
    for panel, own in zip(panels, shown, strict=False):
        handles = _lines(panel, own, list(grouped(own if plot.is_ordered else rows, lines).values()), lines, plot)
        if plot.is_ordered:  # each panel has dates of its own
            panel.legend(handles=list(handles.values()), loc="upper left", bbox_to_anchor=(1, 1), **LEGEND)
        else:
            keys |= handles
        panel.set_title(title_of(own[0], split), fontsize="medium")
        if panel is not panels[0]:
            panel.sharex(panels[0])
            panel.sharey(panels[0])
    _legend(figure, list(keys.values()), rows, plot)
    for panel in panels[len(shown) :]:
        panel.remove()
    _frame(figure, panels[: len(shown)], plot)
    if len(groups) > len(shown):
        figure.suptitle(f"The first {len(shown)} of {len(groups)} groups", fontsize="medium")
    return figure


def title_of(row: Record, columns: Sequence[str]) -> str:
    """A bare number gets its column's name."""
    cells = ((column, text_of(row, column)) for column in columns)
    words = (f"{column} {cell}" if cell[:9].isdigit() else cell or f"no {column}" for column, cell in cells)
    return literal(fill(", ".join(words), 32))


def _panels_across(panels: Sequence[Sequence[Record]], split: Sequence[str], most: int) -> int:
    """A full grid has one column for each value of the last of `split`."""
    values = len(grouped((own[0] for own in panels), split[-1:]))
    is_grid = 1 < values <= most and values * len(grouped((own[0] for own in panels), split[:-1])) == len(panels)
    return values if is_grid else math.ceil(len(panels) / math.ceil(len(panels) / most))


def _lines(
    panel: Any, rows: Sequence[Record], kinds: list[list[Record]], by: Sequence[str], plot: Plot
) -> dict[str, Line2D]:
    """`kinds` are the lines of all panels, so that each keeps its colour."""
    kinds = [kinds[round(at)] for at in np.linspace(0, len(kinds) - 1, min(len(kinds), len(COLOURS)))]
    colours = colormaps["viridis"](np.linspace(0, 0.85, len(kinds))) if plot.is_ordered else COLOURS
    present, handles = grouped(rows, by), {}
    gap = 1.5 if any(row.get(plot.error) for row in rows) else 0  # error bars at one place would hide each other
    for position, (kind, colour, marker) in enumerate(zip(kinds, colours, MARKERS, strict=False)):
        if not (own := present.get(tuple(text_of(kind[0], column) for column in by))):
            continue
        dodge: Any = {"y" if plot.along == "depth" else "x": gap * (position - (len(kinds) - 1) / 2)}
        where = offset_copy(panel.transData, panel.figure, units="points", **dodge)
        for part in grouped(own, plot.breaks).values():
            places = [float(row[plot.place]) if plot.along == "depth" else datestr2num(row[plot.place]) for row in part]
            ordered = sorted(zip(places, part, strict=True), key=lambda pair: pair[0])
            _points(panel, ordered, plot, len(rows) <= MOST_COUNTS, color=colour, marker=marker, transform=where)
        if by:
            title = title_of(kind[0], by)
            handles[title] = Line2D([], [], color=colour, marker=marker, markersize=4, label=title)
    return handles


def _categories(rows: Sequence[Record], plot: Plot) -> Figure:
    shown = rows[:MOST_CATEGORIES]
    figure, (panel,) = new_figure(width=6)
    figure.set_figheight(1.3 + 0.24 * len(shown))
    _points(panel, list(enumerate(shown)), plot, True, color=COLOURS[0], marker="o", linestyle="")
    panel.set_yticks(range(len(shown)), [row[plot.place].replace("\n", " ") for row in shown])
    _legend(figure, [], shown, plot)
    _frame(figure, [panel], plot)
    panel.set_ylim(len(shown) - 0.4, -0.8)
    if len(rows) > len(shown):
        figure.suptitle(f"The first {len(shown)} of {len(rows)} groups", fontsize="medium")
    return figure


def _points(panel: Any, points: Sequence[tuple[Any, Record]], plot: Plot, counted: bool, **style: Any) -> None:
    def column(name: str) -> Any:
        return np.array([row.get(name) for _, row in points], float)

    def bars(values: Any, errors: Any, **own: Any) -> Any:
        if plot.along == "time":
            return panel.errorbar(places, values, yerr=errors, **own)
        return panel.errorbar(values, places, xerr=errors, **own)

    places, values, errors = [place for place, _ in points], column(plot.value), column(plot.error)
    bars(values, errors, markersize=4, linewidth=1.3, elinewidth=0.9, capsize=2, **style)[0].set_clip_on(False)
    estimate, low, high = map(column, plot.interval)
    reaches = np.abs([estimate - low, high - estimate])
    if np.isfinite(estimate).any():
        bars(estimate, reaches, **style | {"linestyle": ""}, elinewidth=5, alpha=0.35, markersize=8, fillstyle="none")
    # A shifted point does not count towards the axes' limits by itself.
    for ends in (values + np.nan_to_num(errors), np.fmax(estimate, high)):
        pairs = (places, ends) if plot.along == "time" else (ends, places)
        panel.update_datalim(np.column_stack(pairs))
    for (place, row), top in zip(points, values + np.nan_to_num(errors), strict=True):
        if counted and plot.count:
            at, shift = ((place, top), (0, 4)) if plot.along == "time" else ((top, place), (9, -2.5))
            text = {"fontsize": 7, "color": style["color"], "ha": "center", "textcoords": "offset points"}
            panel.annotate(row[plot.count], at, shift, xycoords=style.get("transform", "data"), **text)


def _legend(figure: Figure, handles: list[Line2D], rows: Sequence[Record], plot: Plot) -> None:
    if any(row.get(plot.interval[0]) is not None for row in rows):
        handles.append(Line2D([], [], color="grey", alpha=0.4, linewidth=5, label=plot.interval_label))
    if handles:
        figure.legend(handles=handles, loc="outside right upper", **LEGEND)
        figure.set_figwidth(figure.get_figwidth() + 1.1)


def _frame(figure: Figure, panels: Sequence[Any], plot: Plot) -> None:
    first = panels[0]
    first.margins(0.08)
    first.autoscale_view()
    if plot.along == "time":
        start, end = first.dataLim.intervalx
        first.set_xlim(start - (margin := max(3, 0.06 * (end - start))), end + margin)
        first.xaxis.set_major_locator(AutoDateLocator(minticks=3, maxticks=8))
        first.xaxis.set_major_formatter(DateFormatter("%b\n%Y" if end - start > 250 else "%d %b\n%Y"))
        first.set_ylim(bottom=0)
    else:
        first.locator_params(axis="x", nbins=4)
        first.set_xlim(left=0)
        first.invert_yaxis()
    across, upward = (plot.place_label, plot.value_label)[:: 1 if plot.along == "time" else -1]
    if len(panels) == 1:
        first.set(xlabel=across, ylabel=upward)
    else:
        figure.supxlabel(across, fontsize="medium")
        figure.supylabel(upward, fontsize="medium")
