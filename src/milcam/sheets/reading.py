"""The one reader of users' tables, as spreadsheets and people save them."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TypeVar
from unicodedata import normalize

from milcam.errors import InputError, refuse
from milcam.sheets.layout import Layout, separated_layouts, with_row_names, workbook_layouts
from milcam.sheets.numbers import Column

R = TypeVar("R")
T = TypeVar("T")

YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1", "1.0"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "0.0"), False
)
BLANKS = {"na", "n/a", "#n/a", "nan", "null", "-"}


@dataclass(frozen=True)
class Row:
    sheet: Path
    line: int
    cells: dict[str, str]
    columns: Mapping[str, Column] = field(default_factory=dict, compare=False, repr=False)

    @property
    def place(self) -> str:
        return f"{self.sheet}, row {self.line}"

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")

    def text(self, column: str) -> str:
        cell = self.cells.get(column, "")
        return "" if cell.lower() in BLANKS else cell

    def number(self, column: str) -> float | None:
        return self._number(column, is_whole=False) if self.text(column) else None

    def whole_number(self, column: str) -> int:
        return int(self._number(column, is_whole=True))

    def identifier(self, column: str) -> str:
        """007, 7 and 7.0 are the same tube. Other text stays."""
        if re.fullmatch(r"\d+([.,]0+)?|\d{1,3}([\s,.']\d{3})+|\d([.,]\d+)?[Ee]\+\d\d", cell := self.text(column)):
            return str(int(cell) if cell.isdecimal() else self.whole_number(column))
        return as_it_looks(cell)

    def choice(self, column: str, meanings: dict[str, T], remedy: str) -> T | None:
        if not (cell := as_it_looks(self.text(column))):
            return None
        if cell.lower() not in meanings:
            raise self.error(f"unknown {column} '{cell}'. {remedy}")
        return meanings[cell.lower()]

    def relative_path(self, column: str) -> str:
        return self.text(column).replace("\\", "/").removeprefix("./")

    def path(self, column: str) -> Path:
        cell = self.relative_path(column)
        # A Mac stores an accent apart from its letter, and other systems join them.
        spellings = (
            self.sheet.parent / spelling for spelling in (cell, normalize("NFC", cell), normalize("NFD", cell))
        )
        return next(filter(os.path.exists, spellings), self.sheet.parent / cell)

    def existing_path(self, column: str) -> Path | None:
        if not (cell := self.relative_path(column)):
            return None
        if not os.path.exists(path := self.path(column)):
            raise self.error(f"{column} '{cell}' does not exist. Paths are relative to the sheet's folder.")
        return path

    def _number(self, column: str, is_whole: bool) -> float:
        try:
            return self.columns.get(column, Column(())).number(self.text(column), is_whole)
        except ValueError as remedy:
            raise self.error(f"{column} is '{self.cells.get(column, '')}'. {remedy}") from None


def read_sheet(path: Path, required: Sequence[str], may_be_empty: bool = False) -> list[Row]:
    """Read the rows under the first line that names the required columns."""
    rows = rows_of(path, read_layout(path, required))
    if not rows and not may_be_empty:
        raise InputError(f"{path}: no rows under the header. Add some.")
    return rows


def read_layout(path: Path, required: Sequence[str]) -> Layout:
    if not path.is_file():
        raise InputError(f"{path}: no such sheet. Relative paths start at the study folder, {Path.cwd()}.")
    found = (
        layout._replace(header_at=position)
        for layout in (workbook_layouts if is_workbook(path) else separated_layouts)(path)
        if (position := _header_position(layout, required)) is not None
    )
    layouts = list(islice(found, 2 if is_workbook(path) else 1))
    if not layouts:
        raise InputError(f"{path}: no header found. Add a row that names the columns {', '.join(required)}.")
    if layouts[1:]:
        raise InputError(
            f"{path}: several pages name the columns {', '.join(required)}. Join them, or hide all but one."
        )
    return with_row_names(layouts[0])


def rows_of(path: Path, layout: Layout) -> list[Row]:
    """Each row has every column, though people leave out the empty cells at a line's end."""
    (_, titles), *lines = layout.lines[layout.header_at :]
    header = [column_key(title) for title in titles]
    if repeated := sorted({name for name in header if name and header.count(name) > 1}):
        raise InputError(f"{path}: the column '{repeated[0]}' stands twice. Rename or remove one.")
    rows, columns = [], dict[str, Column]()
    for line, raw in lines:
        cells = [cell.strip() for cell in raw] + [""] * (len(header) - len(raw))
        if not any(cells) or (column_key(cells[0]) == header[0] and list(map(column_key, cells)) == header):
            continue
        row = Row(path, line, {name: cell for name, cell in zip(header, cells, strict=False) if name}, columns)
        if any(cells[len(header) :]):
            raise row.error("more cells than the header has columns. Quote any cell that holds the separator.")
        if layout.separator == " " and len(raw) < len(header):
            raise row.error('fewer cells than the header has columns. Between spaces, write an empty cell as "".')
        rows.append(row)
    columns |= {name: Column([row.cells[name] for row in rows], layout.separator) for name in header if name}
    return rows


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def path_cell(path: Path, sheet: Path) -> str:
    """How a sheet names this file. A spreadsheet would take a cell that starts with = or - for a formula."""
    cell = Path(os.path.relpath(path.parent.resolve() / path.name, sheet.parent.resolve())).as_posix()
    return cell if cell[0].isalnum() or cell[0] == "." else f"./{cell}"


def parse_rows(rows: Sequence[R], parse: Callable[[R], T]) -> list[T]:
    """Parse every row, and refuse all the bad ones together."""
    parsed, problems = [], []
    for row in rows:
        try:
            parsed.append(parse(row))
        except InputError as error:
            problems.append(str(error))
    refuse(problems)
    return parsed


def file_key(path: Path) -> str:
    """Equal for two ways of writing one file's path."""
    return normalize("NFC", os.path.join(_real_folder(os.path.join(os.getcwd(), path.parent)), path.name))


def as_it_looks(cell: str) -> str:
    """Two cells that look alike must name one group, whichever space or accent they were typed with."""
    return normalize("NFC", cell).replace("\xa0", " ")


def column_key(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


_real_folder = lru_cache(1024)(os.path.realpath)


def _header_position(layout: Layout, required: Sequence[str]) -> int | None:
    names = (set(map(column_key, cells)) for _, cells in layout.lines[:50])
    return next((position for position, found in enumerate(names) if set(required) <= found), None)
