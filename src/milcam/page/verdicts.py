"""What the model makes of the labels: where it is in doubt or disagrees, and whether more of them still help."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from milcam.errors import InputError
from milcam.io.boxes import Box
from milcam.io.files import Record, read_table, write_table
from milcam.page.labels import Labels
from milcam.page.library import Library, Part, Photo
from milcam.page.masks import mask_version, own_mask
from milcam.page.pictures import stamp_of
from milcam.sheets.reading import file_key

REVIEW = Path("results", "predict", "review.tsv")
ACCURACY, DOUBTFUL = (Path("results", "tables", f"{name}.tsv") for name in ("bag_accuracy", "doubtful_labels"))
HISTORY = Path("results", "agreement.tsv")
MOST_FRESH, MOST_MODELS = 50, 5


class Verdicts:
    def __init__(self, library: Library, labels: Labels | None) -> None:
        self._library, self._labels = library, labels
        self._reader = ThreadPoolExecutor(1)  # no answer waits for a mask to be read
        self._stamps: object = None
        self.doubts: dict[Photo, str] = {}  # most doubtful first, each with its reason
        self._found: dict[Part, str] = {}
        self._fresh: dict[Part, Future[str]] = {}
        self._history: list[Record] = []

    def refresh(self) -> None:
        if (stamps := [self._library.version, *map(stamp_of, (REVIEW, ACCURACY, DOUBTFUL))]) == self._stamps:
            return
        by_key, by_image = self._library.by_key, {sample.image: photo for photo, sample in self._library.listed}
        doubts = ((by_key.get(file_key(REVIEW.parent / row["image"])), row.get("reason", "")) for row in _rows(REVIEW))
        self.doubts = {photo: reason for photo, reason in doubts if photo}
        self._found = {
            Part(photo, Box(*(int(row[name]) for name in Box._fields)) if row.get("width") else None): row["found"]
            for row in _rows(DOUBTFUL)
            if (photo := by_image.get(row["image"]))
        }
        self._stamps, self._fresh, self._history = stamps, {}, _history()

    def disagreeing(self) -> dict[Part, str]:
        """The labels that the model contradicts, each with what it finds."""
        found = self._fresh_findings() | self._found
        return {part: own for part, own in found.items() if {own, self._label(part)} == {"root", "soil"}}

    def note(self, part: Part) -> str:
        fresh = self._fresh.get(part)
        found = fresh.result() if fresh and fresh.done() else self._found.get(part)
        if {found, self._label(part)} == {"root", "soil"}:
            return f"the model finds {'a' if found == 'root' else 'no'} root"
        return self.doubts.get(part.photo, "")

    def agreement(self) -> Record | None:
        """Labels given since the last training test it fairly: the more of them it gets wrong, the more they teach."""
        if not ACCURACY.exists():
            return None
        fresh = [found == self._label(part) for part, found in self._fresh_findings().items()]
        return {"models": self._history[-MOST_MODELS:], "fresh": len(fresh), "fresh_right": sum(fresh)}

    def _label(self, part: Part) -> str:
        return self._labels.of(part) if self._labels else ""

    def _fresh_findings(self) -> dict[Part, str]:
        trained, parts = ACCURACY.stat().st_mtime if ACCURACY.exists() else float("inf"), []
        for ledger in self._labels.ledgers if self._labels else []:
            for (key, box), change in ledger.changes[-MOST_FRESH:]:
                photo = self._library.by_key.get(key)
                if photo and change.time > trained and self._label(Part(photo, box)) in ("root", "soil"):
                    parts.append(Part(photo, box))
        for part in set(parts) - set(self._fresh):
            self._fresh[part] = self._reader.submit(_finding, part)
        return {part: found for part in parts if self._fresh[part].done() and (found := self._fresh[part].result())}


def _finding(part: Part) -> str:
    with suppress(InputError, OSError):
        if mask_version(part.photo):
            return "root" if own_mask(part.photo)[part.place.slices].any() else "soil"
    return ""


def _history() -> list[Record]:
    """One row for each model that the page has met, with how many held-out labels it agreed with."""
    latest = dict.fromkeys(("labels", "root", "root_right", "soil", "soil_right"), 0)
    for row in (row for row in _rows(ACCURACY) if row["stage"] == "crf"):
        for label in ("root", "soil"):
            latest["labels"] += (bags := int(row[f"{label}_bags"]))
            if row["split"] != "train":
                latest[label] += bags
                latest[f"{label}_right"] += round(bags * float(row[f"{label}_right"] or 0))
    history = [{column: int(cell) for column, cell in row.items()} for row in _rows(HISTORY)]
    if latest["labels"] and latest not in history[-1:]:
        history.append(latest)
        with suppress(OSError):  # a study may be open for reading only
            write_table(HISTORY, history)
    return history


def _rows(table: Path) -> list[Record]:
    return read_table(table) if table.exists() else []
