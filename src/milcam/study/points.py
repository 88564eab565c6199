"""Points files: a plain `frame,x,y` table in pixels, or either of the formats of Lejeune et al."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from milcam.errors import InputError
from milcam.sheets.reading import YES_OR_NO, Row, parse_rows, read_sheet

COLUMNS = ("frame", "x", "y")


class Point(NamedTuple):
    frame: int
    row: int
    column: int


class _Mark(NamedTuple):
    source: Row
    frame: int
    x: float
    y: float


def read_marks(path: Path, may_be_empty: bool = False) -> list[_Mark]:
    """All that can be checked without opening the sequence."""
    if not path.exists():
        raise InputError(
            f"{path}: no such points file. Correct the path, or click the points with `milcam label --sequences`."
        )
    marks = [mark for mark in parse_rows(read_sheet(path, COLUMNS, may_be_empty=True), _parse_mark) if mark]
    if not marks and not may_be_empty:
        raise InputError(f"{path}: no visible point. Add some, or click them with `milcam label --sequences`.")
    places = [value for mark in marks for value in (mark.x, mark.y)]
    if marks and not is_relative(marks[0].source.cells) and max(places) <= 1 and any(value % 1 for value in places):
        raise InputError(f"{path}: x and y look like shares of the image's size. Give them in pixels.")
    return marks


def read_points(path: Path, frames: int, height: int, width: int, may_be_empty: bool = False) -> list[Point]:
    marks = read_marks(path, may_be_empty)
    return sorted(set(parse_rows(marks, lambda mark: _placed(mark, frames, height, width))))


def point_in(row: Row, frames: int, height: int, width: int) -> Point | None:
    mark = _parse_mark(row)
    return _placed(mark, frames, height, width) if mark else None


def is_relative(columns: Collection[str]) -> bool:
    """The authors' formats give shares of the width and height."""
    return "visible" in columns and ("time" in columns or "timestamp" in columns)


def _parse_mark(row: Row) -> _Mark | None:
    if row.choice("visible", YES_OR_NO, "Write 1 or 0.") is False:
        return None
    x, y = row.number("x"), row.number("y")
    if x is None and y is None:
        return None
    if x is None or y is None:
        raise row.error("the point lacks x or y. Give both, or neither.")
    return _Mark(row, row.whole_number("frame"), x, y)


def _placed(mark: _Mark, frames: int, height: int, width: int) -> Point:
    row, frame, x, y = mark
    if not 0 <= frame < frames:
        raise row.error(f"there is no frame {frame}. The frames count from 0 to {frames - 1}.")
    if is_relative(row.cells):
        x, y = x * (width - 1), y * (height - 1)
    if not (-0.5 <= x < width and -0.5 <= y < height):
        limits = "run from 0 to 1 in this format" if is_relative(row.cells) else "are pixels from the top left"
        raise row.error(f"the point ({mark.x:g}, {mark.y:g}) is outside the {width}x{height} image. x and y {limits}.")
    return Point(frame, min(round(y), height - 1), min(round(x), width - 1))
