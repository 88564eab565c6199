"""The paper's table: root length per visible area, one row a group."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence

from milcam.io.files import Record, with_details
from milcam.predict.groups import Key, depth_column, grouped, number_in, shared_columns, text_of, tube_of, window_of
from milcam.predict.means import matched_means, tube_mean

Groups = dict[Key, list[Record]]
Further = Callable[[Sequence[Record]], Record]  # more columns for a group, from its rows of traits

UNITS = ("px", "mm")
TIME_COLUMNS = ("date", "campaign")
DEPTH_COLUMNS = ("depth_class", "depth_cm", "window")


def unit_of(rows: Sequence[Record]) -> str:
    """Lengths are added up in millimetres only if every image has a scale."""
    return "mm" if all(row["length_mm"] is not None for row in rows) else "px"


def per_area(unit: str) -> str:
    return f"length_per_area_{unit}_per_{unit}2"


def first_of(columns: Sequence[str], by: Sequence[str]) -> str | None:
    return next((column for column in columns if column in by), None)


def summarise(
    rows: Sequence[Record], by: Sequence[str], carried: Sequence[str] = (), further: Further = lambda rows: {}
) -> list[Record]:
    """`rows` are those of traits.tsv. Of the `carried` columns, those come along that no group differs in."""
    groups = grouped(rows, by)
    named = list(dict.fromkeys([*by, *shared_columns(groups.values(), carried)]))
    depth = depth_column(rows) if first_of(DEPTH_COLUMNS, by) else None
    matched = _matched(groups, by, depth) if first_of(TIME_COLUMNS, by) else {}
    return [
        with_details(
            {},
            {column: own[0].get(column) for column in named},
            _mean_depth(own, depth) | _totals(own) | matched.get(key, {}) | further(own),
        )
        for key, own in groups.items()
    ]


def _mean_depth(rows: Sequence[Record], column: str | None) -> Record:
    if column is None:
        return {}
    depths = [depth for row in rows if (depth := number_in(row, column)) is not None]
    return {f"mean_{column}": statistics.fmean(depths) if depths else None}


def _totals(rows: Sequence[Record]) -> Record:
    totals: Record = {
        "images": len(rows),
        "windows": len(set(map(window_of, rows))),
        "tubes": len(set(map(tube_of, rows))),
    }
    for unit in UNITS:
        length, area = f"length_{unit}", f"visible_area_{unit}2"
        columns = (length, area, per_area(unit), f"{per_area(unit)}_se")
        totals |= dict.fromkeys(columns)
        if unit in ("px", unit_of(rows)):
            sums = (float(sum(row[column] for row in rows)) for column in (length, area))
            totals |= dict(zip(columns, (*sums, *tube_mean(rows, length, area)), strict=True))
    return totals


def _matched(groups: Groups, by: Sequence[str], depth: str | None) -> dict[Key, Record]:
    """Groups that differ only in their date are one time course, and stand at one depth."""
    courses = defaultdict(list)
    for key in groups:
        courses[tuple(cell for column, cell in zip(by, key, strict=True) if column not in TIME_COLUMNS)].append(key)
    columns: dict[Key, Record] = {}
    for keys in courses.values():
        visits = [groups[key] for key in keys]
        every = [row for rows in visits for row in rows]
        columns |= dict.fromkeys(keys, _mean_depth(every, depth))
        for unit in dict.fromkeys(["px", unit_of(every)]):
            for key, point in zip(keys, matched_means(visits, f"length_{unit}", f"visible_area_{unit}2"), strict=True):
                columns[key] = columns[key] | {
                    "matched_to": text_of(visits[point.reference][0], first_of(TIME_COLUMNS, by) or ""),
                    "matched_windows": point.windows,
                    f"matched_{per_area(unit)}": point.mean,
                    f"matched_{per_area(unit)}_se": point.se,
                }
    return columns
