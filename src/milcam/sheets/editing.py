"""Changing single cells of a user's sheet. All other text stays as it is, down to its quotes and line ends."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import BaseFileLock, FileLock

from milcam.errors import InputError
from milcam.io.files import written
from milcam.sheets.layout import physical_lines
from milcam.sheets.reading import Row, column_key, is_workbook, read_layout, rows_of

Cells = dict[str, str]


@dataclass(eq=False)
class Line:
    cells: list[str]
    text: str  # as it stands in the file, with its line end
    row: Row


class OpenSheet:
    """A sheet as it was when read, with the changes made since. Hold its `lock_for` from reading to saving."""

    def __init__(self, path: Path, required: Sequence[str]) -> None:
        self.path, self._stamp = path, _stamp(path)
        layout = read_layout(path, required)
        texts, rows = physical_lines(layout.text), {row.line: row for row in rows_of(path, layout)}
        self._separator, self._end = layout.separator, "\r\n" if texts and texts[0].endswith("\r\n") else "\n"
        # Any other encoding came from Excel, which knows UTF-8 only by its byte order mark.
        self._encoding = "utf-8" if layout.is_plain_utf8 else "utf-8-sig"
        self.columns = [column_key(title) for title in layout.lines[layout.header_at][1]]
        self._no_row = replace(next(iter(rows.values()), Row(path, 0, {})), cells={})
        starts = [0, *(number for number, _ in layout.lines)]
        self._lines = [
            Line(cells, "".join(texts[start:number]), rows.get(number, self._no_row))
            for start, (number, cells) in zip(starts, layout.lines, strict=False)
        ]
        self._header = self._lines[layout.header_at]

    def lines(self) -> list[Line]:
        """Those that hold a row, and no title or header."""
        return [line for line in self._lines if line.row.cells]

    def as_row(self, cells: Cells) -> Row:
        return replace(self._no_row, cells=cells)

    def is_stale(self) -> bool:
        return self._stamp != _stamp(self.path)

    def change(self, line: Line, cells: Cells) -> None:
        body = line.text.rstrip("\r\n")
        texts = body.split(self._separator)
        if len(texts) != len(line.cells):  # a quoted cell holds the separator
            texts = [self._quoted(cell) for cell in line.cells]
        cells = {column: cell for column, cell in cells.items() if column in self.columns}
        for column, cell in cells.items():
            position = self.columns.index(column)
            texts += [self._quoted("")] * (position + 1 - len(texts))
            line.cells += [""] * (position + 1 - len(line.cells))
            if line.cells[position] != cell:
                texts[position], line.cells[position] = self._quoted(cell), cell
        line.text = self._separator.join(texts) + line.text[len(body) :]
        line.row = replace(line.row, cells=line.row.cells | cells)

    def require_column(self, column: str) -> None:
        if column not in self.columns:
            self.columns += [""] * (max(len(line.cells) for line in [self._header, *self.lines()]) - len(self.columns))
            self.columns.append(column)
            for line in self.lines():
                self.change(line, {column: ""})
            self.change(self._header, {column: column})
            self._header.row = self._no_row

    def add(self, cells: Cells, after: Line | None = None) -> Line:
        position = self._lines.index(after) + 1 if after else len(self._lines)
        if not self._lines[position - 1].text.endswith(("\r", "\n")):
            self._lines[position - 1].text += self._end
        texts = [cells.get(column, "") for column in self.columns]
        row = self.as_row(dict(zip(self.columns, texts, strict=True)))
        self._lines.insert(position, Line(texts, self._separator.join(map(self._quoted, texts)) + self._end, row))
        return self._lines[position]

    def remove(self, line: Line) -> None:
        self._lines.remove(line)

    def save(self) -> None:
        read, self._stamp = self._stamp, None  # if this fails, the sheet is read afresh
        require_editable(self.path)
        with written(self.path.resolve()) as partial:
            partial.write_bytes("".join([line.text for line in self._lines]).encode(self._encoding))
            shutil.copymode(self.path, partial)
            own = _stamp(partial)
            if _stamp(self.path) != read:
                raise InputError(f"{self.path}: another program saved it just now. Try again.")
        self._stamp = own

    def _quoted(self, cell: str) -> str:
        is_plain = self._separator != " " and not any(mark in cell for mark in (self._separator, '"', "\r", "\n"))
        return cell if is_plain else '"' + cell.replace('"', '""') + '"'


def require_editable(sheet: Path) -> None:
    if is_workbook(sheet):
        raise InputError(
            f"{sheet}: writing to a workbook would lose its formulas' values. Save it as CSV, and name that."
        )
    if not os.access(sheet if sheet.exists() else sheet.parent, os.W_OK):
        raise InputError(f"{sheet}: cannot be written. Check that its folder exists, and your permissions.")


def append_rows(path: Path, required: Sequence[str], rows: Sequence[Cells]) -> None:
    with lock_for(path):
        sheet = OpenSheet(path, required)
        for cells in rows:
            sheet.add(cells)
        sheet.save()


def lock_for(path: Path) -> BaseFileLock:
    """Against a second milcam. The lock is on a file beside this one, because saving replaces it."""
    return FileLock(beside(path, "lock"), is_singleton=True)


def beside(path: Path, suffix: str) -> Path:
    return path.resolve().with_name(f".{path.resolve().name}.{suffix}")


def _stamp(path: Path) -> tuple[int, int, int] | None:
    status = path.stat() if path.exists() else None
    return (status.st_ino, status.st_size, status.st_mtime_ns) if status else None
