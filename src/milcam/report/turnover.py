"""The report of `turnover`: rates by group, depth and time, survival, and each window's strip."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure

from milcam.io.files import Record
from milcam.predict.groups import depth_column, grouped, text_of
from milcam.predict.summary import DEPTH_COLUMNS, TIME_COLUMNS
from milcam.report.figures import Plot, draw, save_figure, title_of
from milcam.report.page import COLOURS, new_figure, write_page
from milcam.report.profiles import time_column
from milcam.settings.config import Settings
from milcam.turnover import strips
from milcam.turnover.delivery import warnings_of
from milcam.turnover.rates import summarise
from milcam.turnover.survival import survival_curve
from milcam.turnover.tables import PLACE, Tables, rate_column

EMBEDDED_STRIPS = 40
RATES = ("production", "loss")


def write_turnover(
    tables: Tables,
    summary: Sequence[Record],
    lifespans: Sequence[Record],
    config: Settings,
    strip_folder: Path,
    figure_folder: Path,
    path: Path,
) -> None:
    """The strips are read, and the figures are written."""
    groups = [column for column in config.summary.by if column not in (*DEPTH_COLUMNS, *TIME_COLUMNS, "season")]
    drawn = {
        "rates_by_depth": _rates(tables, groups, "depth_class"),
        "rates_over_time": _rates(tables, groups, time_column(tables.changes)),
        "survival_by_diameter": _survival(tables.roots, ["diameter_class"], "By diameter at first sight"),
        "survival_by_depth": _survival(tables.roots, ["depth_class"], "By depth"),
        "survival_by_group": _survival(tables.roots, groups, "By group"),
    }
    figure_folder.mkdir(parents=True, exist_ok=True)
    figures = {name: figure for name, (figure, _) in drawn.items() if figure}
    for name, figure in figures.items():
        save_figure(figure, drawn[name][1], figure_folder / name)
    write_page(
        "turnover.html",
        path,
        tables=tables,
        unit=tables.unit,
        overall=next(iter(summarise(tables, [])), None),
        summary=summary,
        lifespans=[row for row in lifespans if "all" in (row["diameter_class"], row["depth_class"])],
        figures=figures,
        windows=_windows(tables, strip_folder),
        colours={"new": strips.NEW, "kept": strips.KEPT, "gone": strips.GONE},
        warnings=warnings_of(tables),
        config=config,
    )


def _rates(tables: Tables, groups: Sequence[str], along: str) -> tuple[Figure | None, list[Record]]:
    unit, depths = tables.unit, depth_column(tables.changes)
    values = [
        {column: row.get(column) for column in (*groups, along, f"mean_{depths}", "tubes") if column in row}
        | {"rate": rate, "mean": row[rate_column(rate, unit)], "se": row[f"{rate_column(rate, unit)}_se"]}
        for row in summarise(tables, [*groups, along])
        for rate in RATES
    ]
    label = f"Length per area and day ({unit}/{unit}²/d)"
    axis = (
        Plot("depth", f"mean_{depths}", "mean", "se", label, "Depth (cm)" if depths == "depth_cm" else "Window")
        if along == "depth_class"
        else Plot("time", along, "mean", "se", label, "End of the interval")
    )
    return draw(values, replace(axis, lines=["rate"], panels=groups)), values


def _survival(roots: Sequence[Record], by: Sequence[str], title: str) -> tuple[Figure | None, list[Record]]:
    classes = [own for key, own in grouped((root for root in roots if root["birth_known"]), by).items() if any(key)]
    if not classes:
        return None, []
    figure, (panel,) = new_figure(width=5.8)
    values = []
    for position, own in enumerate(classes):
        curve = survival_curve(own)
        values += [{column: own[0].get(column) for column in by} | step for step in curve]
        if position < len(COLOURS):
            days, share, low, high = zip(*(step.values() for step in curve), strict=True)
            panel.step(days, share, where="post", color=COLOURS[position], label=f"{title_of(own[0], by)} ({len(own)})")
            panel.fill_between(days, low, high, step="post", color=COLOURS[position], alpha=0.12, linewidth=0)
    panel.axhline(0.5, color="grey", linestyle=":", linewidth=1)
    panel.set(title=title, xlabel="Age (days)", ylabel="Share still there", xlim=(0, None), ylim=(0, 1.03))
    figure.legend(loc="outside right center", frameon=False, fontsize="small")
    return figure, values


def _windows(tables: Tables, folder: Path) -> list[Record]:
    """Those with a visit left out come first, then those that changed most. The first are part of the page."""
    changes, unit, windows = grouped(tables.changes, ["series"]), tables.unit, list[Record]()
    for key, visits in grouped(tables.alignment, ["series"]).items():
        if key[0] and (strip := folder / f"{key[0]}.jpg").exists():
            totals = {name: sum(row[f"{name}_{unit}"] for row in changes.get(key, [])) for name in ("produced", "lost")}
            place = ", ".join(f"{column} {cell}" for column in PLACE if (cell := text_of(visits[0], column)))
            windows.append(totals | {"place": place, "strip": strip, "whole": all(row["aligned"] for row in visits)})
    windows.sort(key=lambda window: (window["whole"], -window["produced"] - window["lost"]))
    for window in windows[:EMBEDDED_STRIPS]:
        window["content"] = base64.b64encode(window["strip"].read_bytes()).decode()
    return windows
