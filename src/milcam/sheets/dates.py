"""Dates in any common spelling, never guessed. Only dates that are spelled alike say anything about each other."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache
from typing import TypeVar

from milcam.sheets.reading import Row, parse_rows

T = TypeVar("T")
Readings = dict[str, date]  # by the order of the parts

SPREADSHEET_EPOCH = date(1899, 12, 30)
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day first", "month first", "year first"
FORMS = {
    "plain": ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%Y %b %d"),
    DAY_FIRST: ("%d %m %Y", "%d %m %y"),
    MONTH_FIRST: ("%m %d %Y", "%m %d %y"),
    YEAR_FIRST: ("%y %m %d",),
}


def read_dates(rows: Sequence[Row]) -> list[str]:
    """ISO dates. 01/02/2024 is read only where other rows show whether the day or the month comes first."""
    readings = joint_readings(row.text("date") for row in rows)

    def parse(row: Row) -> str:
        if not (cell := row.text("date")):
            return ""
        if not readings[cell]:
            raise row.error(f"'{cell}' is not a date. Write it as 2024-06-30.")
        if not (day := only_date(readings[cell])):
            raise row.error(f"the date '{cell}' is ambiguous. Write {listed(readings[cell])}.")
        return day

    return parse_rows(rows, parse)


def joint_readings(cells: Iterable[str]) -> dict[str, Readings]:
    """What each cell can mean, given the others of its spelling."""
    readings = {cell: _readings(cell) for cell in set(cells)}
    for spelled_alike in by_spelling(cell for cell in readings if readings[cell]):
        orders = _shared_orders({cell: readings[cell] for cell in spelled_alike})
        readings |= {cell: narrowed(readings[cell], orders.__contains__) for cell in spelled_alike}
    return readings


def by_spelling(cells: Iterable[str]) -> Iterable[list[str]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[re.sub(r"\b\d\d?\b", "0", re.sub(r"\d{4}", "year", _day_part(cell)))].append(cell)
    return groups.values()


def narrowed(readings: dict[str, T], fits: Callable[[str], bool]) -> dict[str, T]:
    """Evidence that rules out every order says nothing."""
    return {order: day for order, day in readings.items() if fits(order)} or readings


def only_date(readings: Readings) -> str:
    days = set(readings.values())
    return days.pop().isoformat() if len(days) == 1 else ""


def listed(readings: Readings) -> str:
    return " or ".join(dict.fromkeys(day.isoformat() for day in readings.values()))


def _shared_orders(readings: dict[str, Readings]) -> Collection[str]:
    orders = set.intersection(*map(set, readings.values()))
    days = {order: sorted(each[order] for each in readings.values()) for order in orders}
    spans = {order: days[order][-1] - days[order][0] for order in orders}
    # With points or slashes, 24.06.15 rarely starts with its year: it may, if that brings the dates closer together.
    others = [span for order, span in spans.items() if order != YEAR_FIRST]
    if YEAR_FIRST in orders and others and "-" not in next(iter(readings)) and spans[YEAR_FIRST] >= min(others):
        orders.remove(YEAR_FIRST)
    return orders or (DAY_FIRST, MONTH_FIRST)


def _day_part(cell: str) -> str:
    return re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+|[T, ]+\d{1,2}:\d\d.*$", "", cell, flags=re.IGNORECASE)


@cache
def _readings(cell: str) -> Readings:
    if serial := re.fullmatch(r"([34]\d{4})([.,]\d+)?", cell):
        return {"plain": SPREADSHEET_EPOCH + timedelta(days=int(serial[1]))}
    # No month is 19 or 20, so eight digits show at which end their year stands.
    day_part = re.sub(r"^(\d\d)(\d\d)((?:19|20)\d\d)$", r"\1 \2 \3", _day_part(cell))
    day_part = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", day_part)
    parts = re.split(r"[\s,./_年月日-]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", day_part))
    words = " ".join(part[:3] if part.isalpha() else part for part in parts if part)
    readings = {}
    for order, forms in FORMS.items():
        for form in forms:
            with suppress(ValueError):
                readings[order] = datetime.strptime(words, form).date()
    # No photograph was taken in a year still to come.
    return narrowed(readings, lambda order: 1990 <= readings[order].year <= date.today().year)
