"""The one reader of users' tables, as spreadsheets and people save them."""

import csv
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar
from unicodedata import normalize

import charset_normalizer

from milcam.errors import InputError, refuse
from milcam.sheets.numbers import decimal_mark, plain_number, read_number

R = TypeVar("R")
T = TypeVar("T")
Lines = list[tuple[int, list[str]]]

SEPARATORS = "\t,;|"
YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1", "1.0"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "0.0"), False
)
BLANKS = {"na", "n/a", "#n/a", "nan", "null", "-"}


@dataclass(frozen=True)
class Row:
    sheet: Path
    line: int
    cells: dict[str, str]
    decimal_mark: str = ""
    separator: str = ""

    @property
    def place(self) -> str:
        return f"{self.sheet}, row {self.line}"

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")

    def text(self, column: str) -> str:
        cell = self.cells.get(column, "")
        return "" if cell.lower() in BLANKS else cell

    def number(self, column: str) -> float | None:
        if not (cell := self.text(column)):
            return None
        try:
            return read_number(cell, self.decimal_mark, self.separator)
        except ValueError as remedy:
            raise self.error(f"{column} is '{cell}'. {remedy}") from None

    def whole_number(self, column: str) -> int:
        with suppress(ValueError):
            if (value := float(plain_number(self.text(column)).replace(",", "."))).is_integer():
                return int(value)
        raise self.error(f"{column} is '{self.cells.get(column, '')}'. Write a whole number.")

    def choice(self, column: str, meanings: dict[str, T], remedy: str) -> T | None:
        if not (cell := self.text(column)):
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

    def names_file(self, column: str, path: Path) -> bool:
        is_likely = normalize("NFC", self.relative_path(column)).endswith(normalize("NFC", path.name))
        return is_likely and file_key(self.path(column)) == file_key(path)

    def existing_path(self, column: str) -> Path | None:
        if not (cell := self.relative_path(column)):
            return None
        if not os.path.exists(path := self.path(column)):
            raise self.error(f"{column} '{cell}' does not exist. Paths are relative to the sheet's folder.")
        return path


class Layout(NamedTuple):
    """A sheet as it was saved."""

    lines: Lines
    separator: str = ""
    is_plain_utf8: bool = False
    header_at: int = 0  # a position in `lines`
    text: str = ""  # decoded, with its own line ends


def read_sheet(path: Path, required: Sequence[str], may_be_empty: bool = False) -> list[Row]:
    """Read the rows under the first line that names the required columns."""
    rows = rows_of(path, read_layout(path, required))
    if not rows and not may_be_empty:
        raise InputError(f"{path}: no rows under the header. Add some.")
    return rows


def read_layout(path: Path, required: Sequence[str]) -> Layout:
    if not path.is_file():
        raise InputError(f"{path}: no such sheet. Relative paths start at the study folder, {Path.cwd()}.")
    for layout in _workbook_pages(path) if is_workbook(path) else _separated_readings(path):
        for position, (_, cells) in enumerate(layout.lines[:50]):
            if set(required) <= set(map(column_key, cells)):
                return layout._replace(header_at=position)
    raise InputError(f"{path}: no header found. Add a row that names the columns {', '.join(required)}.")


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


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


def column_key(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


_real_folder = lru_cache(1024)(os.path.realpath)


def rows_of(path: Path, layout: Layout) -> list[Row]:
    header = [column_key(cell) for cell in layout.lines[layout.header_at][1]]
    lines, separator = layout.lines[layout.header_at + 1 :], layout.separator
    if repeated := sorted({name for name in header if name and header.count(name) > 1}):
        raise InputError(f"{path}: the column '{repeated[0]}' stands twice. Rename or remove one.")
    rows, mark = [], decimal_mark((cell.strip() for _, cells in lines for cell in cells), separator)
    for line, raw in lines:
        cells = [cell.strip() for cell in raw]
        if not any(cells) or [column_key(cell) for cell in cells] == header:
            continue
        row = Row(path, line, {name: cell for name, cell in zip(header, cells, strict=False) if name}, mark, separator)
        if any(cells[len(header) :]):
            raise row.error("more cells than the header has columns. Quote any cell that holds the separator.")
        rows.append(row)
    return rows


def _separated_readings(path: Path) -> Iterator[Layout]:
    decoded = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    is_plain = bool(decoded and decoded.encoding in ("utf_8", "ascii") and not decoded.bom)
    for separator in SEPARATORS:
        text = io.StringIO(str(decoded or ""), newline="")
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
        try:
            yield Layout([(reader.line_num, cells) for cells in reader], separator, is_plain, text=text.getvalue())
        except csv.Error as error:
            raise InputError(f"{path}, row {reader.line_num}: {error}. Save it as CSV, TSV or .xlsx.") from None


def _workbook_pages(path: Path) -> Iterator[Layout]:
    try:
        import openpyxl

        pages = openpyxl.load_workbook(path, data_only=True).worksheets
    except (ImportError, zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"{path}: cannot open the workbook ({error}). Save it as CSV.") from None
    for page in pages:
        rows = enumerate(page.iter_rows(values_only=True), start=1)
        yield Layout([(line, ["" if cell is None else str(cell) for cell in cells]) for line, cells in rows])
