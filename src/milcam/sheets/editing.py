"""Changing a few rows of a user's sheet. Its separator, titles, further columns and other rows stay as they are."""

import csv
import fcntl
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from milcam.errors import InputError
from milcam.io.files import written
from milcam.sheets.reading import Row, column_key, is_workbook, read_layout

Cells = dict[str, str]


def require_editable(sheet: Path) -> None:
    if is_workbook(sheet):
        raise InputError(
            f"{sheet}: writing to a workbook would lose its formulas' values. Save it as CSV, and name that."
        )
    if not os.access(sheet if sheet.exists() else sheet.parent, os.W_OK):
        raise InputError(f"{sheet}: cannot be written. Check that its folder exists, and your permissions.")


def replace_rows(
    sheet: Path, required: Sequence[str], matches: Callable[[Row], bool], change: Callable[[list[Cells]], list[Cells]]
) -> list[Cells]:
    """Put `change(the matching rows)` where they stood, or else at the end. Return the rows that were there.

    The sheet is read afresh, so that edits made meanwhile in another program are kept.
    """
    with _locked(sheet):
        lines, separator, is_plain_utf8, header_at, _ = read_layout(sheet, required)
        table = [cells for _, cells in lines]
        titles = table[header_at] + [""] * (max(map(len, table[header_at:])) - len(table[header_at]))
        keys = [column_key(title) or f"#{position}" for position, title in enumerate(titles)]
        found = {}
        for position, (line, cells) in enumerate(lines[header_at + 1 :], start=header_at + 1):
            own = dict(zip(keys, cells, strict=False))
            with suppress(InputError):  # a repeated header or a note matches nothing
                if matches(Row(sheet, line, {key: cell.strip() for key, cell in own.items()})):
                    found[position] = own
        new = [[cells.get(key, "") for key in keys] for cells in change(list(found.values()))]
        place = min(found, default=len(table))
        rest = [cells for position, cells in enumerate(table[place:], start=place) if position not in found]
        # Any other encoding came from Excel, which knows UTF-8 only by its byte order mark.
        _write(sheet.resolve(), [*table[:place], *new, *rest], separator, "utf-8" if is_plain_utf8 else "utf-8-sig")
    return list(found.values())


def append_rows(sheet: Path, required: Sequence[str], rows: list[Cells]) -> None:
    replace_rows(sheet, required, lambda row: False, lambda _: rows)


def _write(sheet: Path, table: list[list[str]], separator: str, encoding: str) -> None:
    with written(sheet) as partial:
        with partial.open("w", encoding=encoding, newline="") as stream:
            csv.writer(stream, delimiter=separator, lineterminator="\n").writerows(table)
        shutil.copymode(sheet, partial)


@contextmanager
def _locked(sheet: Path) -> Iterator[None]:
    """Against a second labelling page. The lock is on a file beside it, because saving replaces the sheet."""
    with sheet.resolve().with_name(f".{sheet.name}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
