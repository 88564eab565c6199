"""Groups of a table's rows: by any column, by depth class, and by when they were photographed."""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from itertools import count

from milcam.errors import InputError
from milcam.io.files import Record

Key = tuple[str, ...]

CLASS_COLUMNS = ("depth_class", "campaign", "season")
MOST_DEPTH_CLASSES = 10
CAMPAIGN_DAYS = 7
SEASON_GAP_DAYS = 120


def natural(text: str) -> list[str]:
    """Sorts tube 2 before tube 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text)]


def text_of(row: Record, column: str) -> str:
    return "" if (cell := row.get(column)) is None else str(cell)


def tube_of(row: Record) -> Key:
    """Tube numbers repeat between experiments. Images with no tube count as one."""
    return (text_of(row, "experiment").casefold(), text_of(row, "tube")) if row.get("tube") else ("", "")


def window_of(row: Record) -> Key:
    """Equal for all visits to one place. An image with no tube is a place of its own."""
    return (*tube_of(row), text_of(row, "window") if row.get("tube") else row["image"])


def grouped(rows: Iterable[Record], by: Sequence[str]) -> dict[Key, list[Record]]:
    """In natural order. With no columns there is one group."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(text_of(row, column) for column in by)].append(row)
    return {key: groups[key] for key in sorted(groups, key=lambda key: list(map(_order, key)))}


def shared_columns(groups: Iterable[Sequence[Record]], columns: Iterable[str]) -> list[str]:
    """Those that are the same throughout each group, and so can stand in a table of groups."""
    every = [own for own in groups if len(own) > 1]
    return [column for column in columns if all(len({text_of(row, column) for row in own}) == 1 for own in every)]


def require_columns(rows: Sequence[Record], by: Sequence[str]) -> None:
    known = list(dict.fromkeys(column for row in rows for column in row if text_of(row, column)))
    if unknown := [column for column in by if column not in known]:
        raise InputError(
            f"summary.by: no image has a {unknown[0]}. Add that column to the sheet, or choose from {', '.join(known)}."
        )


def with_classes(rows: Sequence[Record], depth_edges_cm: Sequence[float] = ()) -> list[Record]:
    """Add `depth_class`, `campaign` and `season` where they can be told. A column that the rows have already stays."""
    campaigns = _campaigns(rows)
    seasons = _seasons(sorted(campaigns))
    return [
        row
        | {
            column: cell
            for column, cell in zip(CLASS_COLUMNS, (depth, campaigns.get(day), seasons.get(day)), strict=True)
            if cell and column not in row
        }
        for row, depth in zip(rows, _depth_classes(rows, depth_edges_cm), strict=True)
        for day in [text_of(row, "date")]
    ]


def depth_column(rows: Iterable[Record]) -> str:
    """Where no depth is known, window numbers stand in for it."""
    return "depth_cm" if any(text_of(row, "depth_cm") for row in rows) else "window"


def number_in(row: Record, column: str) -> float | None:
    return _number(text_of(row, column))


@cache
def _number(cell: str) -> float | None:
    return float(cell) if re.fullmatch(r"-?\d+(\.\d+)?(e-\d+)?", cell) else None


@cache
def _order(cell: str) -> tuple[bool, float, list[str]]:
    """Text that starts with a number goes by it, other text comes before, and an empty cell last."""
    number = _number(cell.partition(" ")[0])
    return not cell, -math.inf if number is None else number, natural(cell.casefold())


def _depth_classes(rows: Sequence[Record], edges_cm: Sequence[float]) -> list[str]:
    column = depth_column(rows)
    if edges_cm and column == "window":
        raise InputError("summary.depth_classes_cm: no image has a depth. Give predict.window_pitch_mm, or depth_cm.")
    depths = [number_in(row, column) for row in rows]
    deepest = max((depth for depth in depths if depth is not None), default=0)
    widths = (step * 10**power for power in count() for step in (1, 2, 5))
    width = next(width for width in widths if width * MOST_DEPTH_CLASSES > deepest)
    edges = sorted({0, *edges_cm}) if edges_cm else range(0, width * MOST_DEPTH_CLASSES + 1, width)

    @cache
    def title(depth: float) -> str:
        if (position := bisect_right(edges, depth)) == 0:
            return "above ground"
        if position == len(edges):
            return f"{edges[-1]:g} cm or more"
        top, bottom = edges[position - 1], edges[position]
        return f"{top:g} to {bottom:g} cm" if column == "depth_cm" else f"windows {top} to {bottom - 1}"

    return ["" if depth is None else title(depth) for depth in depths]


def _campaigns(rows: Sequence[Record]) -> dict[str, str]:
    """Each date's first day of fieldwork. A round of the tubes may take a week, and ends when a window recurs."""
    campaigns: dict[str, str] = {}
    first, seen = "", set[Key]()
    for (day,), own in grouped((row for row in rows if row.get("date")), ["date"]).items():
        windows = set(map(window_of, own))
        if not first or _days(first, day) >= CAMPAIGN_DAYS or seen & windows:
            first, seen = day, set()
        campaigns[day] = first
        seen |= windows
    return campaigns


def _seasons(days: Sequence[str]) -> dict[str, str]:
    """A long pause ends a season, which the new year does not: south of the equator it falls in summer."""
    starts: list[str] = []
    for position, day in enumerate(days):
        starts.append(starts[-1] if position and _days(days[position - 1], day) <= SEASON_GAP_DAYS else day)
    years = Counter(start[:4] for start in set(starts))
    return {day: start[: 4 if years[start[:4]] == 1 else 7] for day, start in zip(days, starts, strict=True)}


def _days(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days
