"""What the page works through: numbered items, each with a picture and an answer that is saved at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2

from milcam.io.files import Record
from milcam.io.images import Pixels, rescale
from milcam.sheets.editing import Cells, replace_rows
from milcam.sheets.reading import Row


class Task(ABC):
    kind: str  # labels or points
    items: list[Record]  # each has a `title` and an `answer`

    def __init__(self) -> None:
        self._undoings: list[tuple[int, Any, Callable[[], object]]] = []

    @abstractmethod
    def picture(self, index: int, is_zoomed: bool) -> bytes: ...

    @abstractmethod
    def counts(self) -> dict[str, int]: ...

    @abstractmethod
    def answer(self, index: int, answer: Any) -> None:
        """Raises ValueError if it is no answer of this kind."""

    def undo(self) -> int | None:
        """Return the item whose answer was taken back."""
        if not self._undoings:
            return None
        index, earlier, restore = self._undoings[-1]
        restore()
        self._undoings.pop()
        self.items[index]["answer"] = earlier
        return index

    def _save(
        self,
        index: int,
        answer: Any,
        sheet: Path,
        columns: Sequence[str],
        matches: Callable[[Row], bool],
        change: Callable[[list[Cells]], list[Cells]],
    ) -> None:
        before, item = replace_rows(sheet, columns, matches, change), self.items[index]
        self._undoings.append((index, item["answer"], lambda: replace_rows(sheet, columns, matches, lambda _: before)))
        item["answer"] = answer


def as_jpeg(pixels: Pixels, longest: int) -> bytes:
    shown = rescale(pixels, min(1.0, longest / max(pixels.shape[:2])))
    return cv2.imencode(".jpg", shown[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 93])[1].tobytes()
