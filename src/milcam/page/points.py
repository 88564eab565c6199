"""Clicking a point on each frame of the sequences."""

import tempfile
import threading
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from milcam.io.files import Record, write_text
from milcam.io.images import Pixels
from milcam.page.task import Task, as_jpeg
from milcam.sheets.editing import Cells, require_editable
from milcam.sheets.reading import Row, column_key, read_layout
from milcam.study.points import COLUMNS, is_relative, read_points
from milcam.study.sequences import Sequence, read_sequences
from milcam.track.frames import Frames

SHOWN_SIDE = 2000


class _Film:
    """One sequence. A video can only be decoded in order, so its frames are kept on disk as they pass."""

    def __init__(self, sequence: Sequence) -> None:
        self.name, self.points, self.frames = sequence.name, sequence.points, Frames(sequence.frames)
        require_editable(self.points)
        if not self.points.exists():
            write_text(self.points, ("\t" if self.points.suffix.lower() == ".tsv" else ",").join(COLUMNS) + "\n")
        lines, _, _, header_at, _ = read_layout(self.points, COLUMNS)
        self._is_relative = is_relative([column_key(cell) for cell in lines[header_at][1]])
        self._unseen: Iterator[Pixels] | None = None
        self._seen, self._folder, self._lock = 0, tempfile.TemporaryDirectory(), threading.Lock()

    def items(self) -> list[Record]:
        frames = self.frames
        items: list[Record] = [
            {"title": stem, "sequence": self.name, "frame": index, "size": [frames.width, frames.height], "answer": []}
            for index, stem in enumerate(frames.stems)
        ]
        for point in read_points(self.points, frames.count, frames.height, frames.width, may_be_empty=True):
            items[point.frame]["answer"].append([point.column, point.row])
        return items

    def picture(self, frame: int) -> bytes:
        with self._lock:
            while self._seen <= frame:
                pictures, self._unseen = self._unseen or islice(self.frames.pictures(), self._seen, None), None
                Path(self._folder.name, str(self._seen)).write_bytes(as_jpeg(next(pictures), SHOWN_SIDE))
                self._unseen, self._seen = pictures, self._seen + 1
        return Path(self._folder.name, str(frame)).read_bytes()

    def cells(self, frame: int, x: int, y: int) -> Cells:
        width, height = self.frames.width, self.frames.height
        if not (type(x) is type(y) is int and 0 <= x < width and 0 <= y < height):
            raise ValueError("A point is two whole numbers inside the frame.")
        place = (f"{x / max(1, width - 1):.7f}", f"{y / max(1, height - 1):.7f}") if self._is_relative else (x, y)
        unknown = {"time": "0", "timestamp": "0", "visible": "1", "isfixated": "1"}
        return unknown | dict(zip(COLUMNS, map(str, (frame, *place)), strict=True))


class PointTask(Task):
    kind = "points"

    def __init__(self, sheet: Path) -> None:
        super().__init__()
        self._films = {name: _Film(sequence) for name, sequence in read_sequences(sheet).items()}
        self.items = [item for film in self._films.values() for item in film.items()]

    def picture(self, index: int, is_zoomed: bool) -> bytes:
        return self._films[self.items[index]["sequence"]].picture(self.items[index]["frame"])

    def counts(self) -> dict[str, int]:
        marked = sum(bool(item["answer"]) for item in self.items)
        return {"with a point": marked, "without": len(self.items) - marked}

    def answer(self, index: int, answer: Any) -> None:
        film, frame = self._films[self.items[index]["sequence"]], self.items[index]["frame"]
        rows = [film.cells(frame, x, y) for x, y in answer]

        def matches(row: Row) -> bool:
            return row.whole_number("frame") == frame

        self._save(index, answer, film.points, COLUMNS, matches, lambda _: rows)
