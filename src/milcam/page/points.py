"""Clicking a point on each frame of the sequences."""

import tempfile
import threading
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pydantic import JsonValue, NonNegativeInt, TypeAdapter

from milcam.io.files import Record, write_text
from milcam.io.images import Pixels, read_mask
from milcam.page.pictures import as_jpeg, as_overlay, stamp_of
from milcam.page.task import Query, Saved, SheetTask
from milcam.sheets.editing import Cells, require_editable
from milcam.sheets.ledger import Ledger
from milcam.sheets.reading import Row
from milcam.study.points import COLUMNS, is_relative, point_in, read_points
from milcam.study.sequences import Sequence, read_sequences
from milcam.track.frames import Frames

TRACKED = Path("results", "track")
CLICKS = TypeAdapter(list[tuple[NonNegativeInt, NonNegativeInt]])
UNKNOWN_TIME = {"time": "0", "timestamp": "0", "isfixated": "1"}


class Film:
    """One sequence. A video can only be decoded in order, so its frames are kept on disk as they pass."""

    def __init__(self, sequence: Sequence) -> None:
        self.name, self.frames, points = sequence.name, Frames(sequence.frames), sequence.points
        require_editable(points)
        if not points.exists():
            write_text(points, ("\t" if points.suffix.lower() == ".tsv" else ",").join(COLUMNS) + "\n")
        self._extent = self.frames.count, self.frames.height, self.frames.width
        read_points(points, *self._extent, may_be_empty=True)  # names all bad rows at once
        self.ledger = Ledger(points, COLUMNS, ("x", "y", "visible"), _frame_of, self._points)
        self._unseen: Iterator[Pixels] | None = None
        self._seen, self._folder, self._lock = 0, tempfile.TemporaryDirectory(), threading.Lock()

    def picture(self, frame: int) -> bytes:
        with self._lock:
            while self._seen <= frame:
                pictures, self._unseen = self._unseen or islice(self.frames.pictures(), self._seen, None), None
                Path(self._folder.name, str(self._seen)).write_bytes(as_jpeg(next(pictures), is_full=True))
                self._unseen, self._seen = pictures, self._seen + 1
        return Path(self._folder.name, str(frame)).read_bytes()

    def about(self, frame: int) -> Cells:
        return {name: cell for name, cell in UNKNOWN_TIME.items() if name in self.ledger.sheet.columns} | {
            "frame": str(frame)
        }

    def cells_for(self, frame: int, points: list[tuple[int, int]]) -> list[Cells]:
        """The rows of points that stay are not touched. A new point takes the first row that is free."""
        rows, cells = self.ledger.rows(frame), self.ledger.cells(frame)
        held = [next(map(tuple, self._points([row])), None) for row in rows]
        new = [self._cells(*point) for point in points if point not in held]
        for position in (position for position, point in enumerate(held) if point not in points):
            if new:
                cells[position] = new.pop(0)
            elif "visible" in self.ledger.sheet.columns:
                cells[position] |= {"visible": "0"}
            else:
                cells[position] = {"x": "", "y": ""}
        while cells and not any(cells[-1].values()) and not new:
            cells.pop()
        return cells + new

    def _cells(self, x: int, y: int) -> Cells:
        width, height = self.frames.width, self.frames.height
        if x >= width or y >= height:
            raise ValueError("A point is two whole numbers inside the frame.")
        if is_relative(self.ledger.sheet.columns):
            return {"x": f"{x / max(1, width - 1):.7f}", "y": f"{y / max(1, height - 1):.7f}", "visible": "1"}
        return {"x": str(x), "y": str(y)} | ({"visible": "1"} if "visible" in self.ledger.sheet.columns else {})

    def _points(self, rows: list[Row]) -> list[list[int]]:
        return [[point.column, point.row] for row in rows if (point := point_in(row, *self._extent))]


class Frame(NamedTuple):
    film: Film
    number: int

    @property
    def mask(self) -> Path:
        return TRACKED / self.film.name / "masks" / f"{self.film.frames.stems[self.number]}.png"


class PointTask(SheetTask[Frame]):
    def __init__(self, sheet: Path) -> None:
        self._films = [Film(sequence) for sequence in read_sequences(sheet).values()]
        self.ledgers = [film.ledger for film in self._films]

    def item(self, name: str) -> Frame:
        film, number = map(int, name.split("-"))
        return Frame(self._films[film], range(self._films[film].frames.count)[number])

    def listing(self, query: Query) -> Record:
        self.refresh()
        chosen = int(query.get("show") or 0)
        film = self._films[chosen]
        frames = range(film.frames.count)
        shows = [(str(number or ""), f"{f.name} ({f.frames.count:,} frames)") for number, f in enumerate(self._films)]
        return {
            "names": [f"{chosen}-{frame}" for frame in frames],
            "start": next((frame for frame in frames if not film.ledger.answers.get(frame)), 0),
            "filters": {"show": shows},
        }

    def card(self, item: Frame) -> Record:
        frames, stamp = item.film.frames, stamp_of(item.mask)
        return {
            "title": frames.stems[item.number],
            "place": f"frame {item.number}",
            "note": "",
            "size": (frames.width, frames.height),
            "mask": stamp and str(stamp[2]),
        }

    def answer(self, item: Frame) -> JsonValue:
        return [[x, y] for x, y in item.film.ledger.answers.get(item.number, [])]

    def summary(self) -> Record:
        marked = sum(bool(points) for ledger in self.ledgers for points in ledger.answers.values())
        without = sum(film.frames.count for film in self._films) - marked
        return super().summary() | {"counts": {"with a point": marked, "without": without}}

    def picture(self, item: Frame, is_full: bool) -> bytes:
        return item.film.picture(item.number)

    def overlay(self, item: Frame, is_full: bool) -> bytes:
        return as_overlay(read_mask(item.mask, (item.film.frames.height, item.film.frames.width)), is_full)

    def write(self, item: Frame, answer: object) -> Saved:
        film, frame = item
        before = film.ledger.cells(frame)
        film.ledger.put(film.about(frame), film.cells_for(frame, CLICKS.validate_python(answer)))
        return Saved(lambda: film.ledger.put(film.about(frame), before))


def _frame_of(row: Row) -> int | None:
    """A row with no point may lack its frame."""
    return row.whole_number("frame") if row.text("frame") else None
