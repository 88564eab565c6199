"""Dates in a sheet, in any common spelling, never guessed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache

from milcam.sheets.reading import Row, parse_rows

SPREADSHEET_EPOCH = date(1899, 12, 30)
FORMS = {
    "plain": ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%Y %b %d"),
    "day first": ("%d %m %Y", "%d %m %y"),
    "month first": ("%m %d %Y", "%m %d %y"),
}


def read_dates(rows: Sequence[Row]) -> list[str]:
    """ISO dates. 01/02/2024 is read only where other rows show whether the day or the month comes first."""
    all_readings = [_readings(row.text("date")) for row in rows]
    orders = {order for readings in all_readings if len(readings) == 1 for order in readings} - {"plain"}

    def parse(row: Row) -> str:
        if not (cell := row.text("date")):
            return ""
        readings = _readings(cell)
        if not readings:
            raise row.error(f"'{cell}' is not a date. Write it as 2024-06-30.")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values())).isoformat()
        if len(orders) != 1:
            options = " or ".join(day.isoformat() for day in readings.values())
            raise row.error(f"the date '{cell}' is ambiguous. Write {options}.")
        return readings[next(iter(orders))].isoformat()

    return parse_rows(rows, parse)


@cache
def _readings(cell: str) -> dict[str, date]:
    if re.fullmatch(r"[34]\d{4}", cell):
        return {"plain": SPREADSHEET_EPOCH + timedelta(days=int(cell))}
    day_part = re.sub(r"[T ]+\d{1,2}:\d\d.*$", "", cell)
    day_part = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", day_part)
    words = " ".join(re.split(r"[\s,./-]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", day_part))).strip()
    readings = {}
    for order, forms in FORMS.items():
        for form in forms:
            with suppress(ValueError):
                readings[order] = datetime.strptime(words, form).date()
    return readings
