"""Cutting a saved sheet into lines and cells."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from milcam.errors import InputError

Lines = list[tuple[int, list[str]]]  # each with the number of its last line in the file

SEPARATORS = "\t,;| "  # R's write.table uses spaces
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


class Layout(NamedTuple):
    """A sheet as it was saved."""

    lines: Lines
    separator: str = ""
    is_plain_utf8: bool = False
    header_at: int = 0  # a position in `lines`
    text: str = ""  # decoded, with its own line ends


def separated_layouts(path: Path) -> Iterator[Layout]:
    """The text, cut by each separator in turn."""
    readings = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=math.inf)
    # Nearly any bytes pass for Windows-1252, and next to none for UTF-8 by chance.
    decoded = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if decoded is None or "\0" in (text := str(decoded).removeprefix("\ufeff")):
        raise InputError(f"{path}: not text in a known encoding. Save it as CSV in UTF-8, or as .xlsx.")
    is_plain = decoded.encoding in ("utf_8", "ascii") and not decoded.bom
    for separator in SEPARATORS:
        yield Layout(list(_records(physical_lines(text), separator)), separator, is_plain, text=text)


def workbook_layouts(path: Path) -> Iterator[Layout]:
    """Each page that is not hidden."""
    try:
        import openpyxl

        pages = openpyxl.load_workbook(path, data_only=True).worksheets
    except (ImportError, zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"{path}: cannot open the workbook ({error}). Save it as CSV.") from None
    for page in (page for page in pages if page.sheet_state == "visible"):
        table = [["" if cell is None else str(cell) for cell in cells] for cells in page.iter_rows(values_only=True)]
        for merged in page.merged_cells.ranges:  # a tube's number, written once beside all its rows
            first, *others = table[merged.min_row - 1 : merged.max_row]
            for cells in others:
                cells[merged.min_col - 1] = first[merged.min_col - 1]
        yield Layout(list(enumerate(table, start=1)))


def with_row_names(layout: Layout) -> Layout:
    """R writes a number in front of each row, and no title above it."""
    (header_line, header), *below = layout.lines[layout.header_at :]
    rows = [(line, cells) for line, cells in below if any(cells)]
    if not layout.separator or not rows or any(len(cells) != len(header) + 1 for _, cells in rows):
        return layout
    names = [cells[0] for _, cells in rows if cells[0]]  # the labelling page adds rows without one
    text = physical_lines(layout.text)
    is_quoted = any(re.match(r'"[1-9]\d*"', text[line - 1]) for line, _ in rows)
    is_counted = layout.separator != "," and names == [str(number + 1) for number in range(len(names))]
    if not (names and len(set(names)) == len(names) and (is_quoted or is_counted) and any(row[-1] for _, row in rows)):
        return layout
    return layout._replace(lines=[*layout.lines[: layout.header_at], (header_line, ["", *header]), *below])


def physical_lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """A quote that does not close, or that would swallow rows, is a letter like any other."""
    done = 0
    while done < len(lines):
        rest = (lines[index] for index in range(done, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        start = done
        try:
            for cells in reader:
                if start + reader.line_num > done + 1 and _holds_rows(cells, separator, lines[done]):
                    break
                done = start + reader.line_num
                yield done, cells
            else:
                return
        except csv.Error:
            pass
        done += 1
        yield done, _literal_cells(lines[done - 1].rstrip("\r\n"), separator)


def _holds_rows(cells: list[str], separator: str, first_line: str) -> bool:
    """A note of several lines is prose, with a space after each comma and no tab."""
    between_cells = re.escape(separator) + ("" if f'{separator} "' in first_line else "(?! )")
    fewest = 1 if separator == "\t" else len(cells) - 1
    return any(re.search("[\r\n]", cell) and len(re.findall(between_cells, cell)) >= fewest for cell in cells)


def _literal_cells(line: str, separator: str) -> list[str]:
    """Only quotes around a whole cell count. R writes a backslash before those inside."""
    mark = re.escape(separator)
    cells = re.findall(rf'(?: *"((?:[^"]|""|(?<=\\)")*)" *?|([^{mark}]*)){mark}', line + separator)
    return [plain or re.sub(r'[\\"]"', '"', quoted) for quoted, plain in cells]
