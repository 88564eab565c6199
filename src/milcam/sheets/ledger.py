"""Answers that are kept in a user's sheet, while other programs may save that sheet too.

A spreadsheet saves the whole sheet as it was when it was opened, which wipes the answers given since. So each answer
also goes into a journal beside the sheet, from which such answers are put back.
"""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from milcam.errors import InputError
from milcam.io.files import write_text
from milcam.sheets.editing import Cells, Line, OpenSheet, beside, lock_for
from milcam.sheets.reading import Row

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

SETTLING_SECONDS = 0.1  # a spreadsheet may write its file in several parts


class Change(NamedTuple):
    about: Cells  # what a new row holds besides its answer
    before: list[Cells]  # the answer's own cells, in each of its rows
    after: list[Cells]
    time: float


class Ledger(Generic[K, T]):
    """The rows with one key hold one answer, which is what `meaning` makes of their `own` cells."""

    def __init__(
        self,
        path: Path,
        required: Sequence[str],
        own: Sequence[str],
        key_of: Callable[[Row], K],
        meaning: Callable[[list[Row]], T],
    ) -> None:
        self.path, self._required, self._own, self._key_of, self._meaning = path, required, own, key_of, meaning
        self._journal, self._lock = beside(path, "journal"), lock_for(path)
        self.answers: dict[K, T] = {}
        self.changes: list[tuple[K, Change]] = []
        self.put_back: list[Change] = []  # lately, for the user to see and to overrule
        self.readings = 0
        self.sheet = OpenSheet(path, required)
        self._lines: dict[K, list[Line]] = {}

    def refresh(self) -> None:
        if not self.readings or self.sheet.is_stale():
            with self.held():
                pass

    @contextmanager
    def held(self) -> Iterator[None]:
        """`answers` is up to date, and no other milcam writes."""
        with self._lock:
            if self.sheet.is_stale():
                if self.path.exists() and 0 <= time.time() - self.path.stat().st_mtime < SETTLING_SECONDS:
                    time.sleep(SETTLING_SECONDS)
                self._take(OpenSheet(self.path, self._required))
            elif not self.readings:
                self._take(self.sheet)
            yield

    def rows(self, key: K) -> list[Row]:
        return [line.row for line in self._lines.get(key, [])]

    def cells(self, key: K) -> list[Cells]:
        return [{column: row.cells.get(column, "") for column in self._own} for row in self.rows(key)]

    def put(self, about: Cells, cells: list[Cells]) -> None:
        """Call it while `held`."""
        key = self._key_of(self.sheet.as_row(about))
        before = self.cells(key)
        self._set(key, about, cells)
        self.sheet.save()
        self.changes.append((key, change := Change(about, before, self.cells(key), time.time())))
        with self._journal.open("a", encoding="utf-8") as journal:
            journal.write("\n" + json.dumps(change))  # after a kill, a torn line is then a line of its own

    def take_out_again(self) -> None:
        """The user meant the sheet as the other program saved it."""
        with self.held():
            for change in self.put_back:
                if self.cells(self._key_of(self.sheet.as_row(change.about))) == change.after:
                    self.put(change.about, change.before)
            self.put_back = []

    def _set(self, key: K, about: Cells, cells: list[Cells]) -> None:
        lines = self._lines.setdefault(key, [])
        for column in (column for own in cells for column in own if own[column]):
            self.sheet.require_column(column)
        for line, own in zip(lines, cells, strict=False):
            self.sheet.change(line, own)
        for line in lines[len(cells) :]:
            others = {column: cell for column, cell in line.row.cells.items() if column not in self._own}
            if len(line.cells) > len(line.row.cells) or any(about.get(c, "") != cell for c, cell in others.items()):
                self.sheet.change(line, dict.fromkeys(self._own, ""))  # the row holds a note, or a time
            else:
                self.sheet.remove(line)
                lines.remove(line)
        for own in cells[len(lines) :]:
            lines.append(self.sheet.add(about | own, lines[-1] if lines else None))
        self.answers[key] = self._meaning(self.rows(key))

    def _take(self, sheet: OpenSheet) -> None:
        lines = defaultdict(list)
        for line in sheet.lines():
            lines[self._key_of(line.row)].append(line)
        self.answers = {key: self._meaning([line.row for line in own]) for key, own in lines.items()}
        self.sheet, self._lines, self.readings = sheet, dict(lines), self.readings + 1
        self.changes = []
        for text in self._journal.read_text(encoding="utf-8").splitlines() if self._journal.exists() else []:
            with suppress(ValueError, InputError):  # torn, or about frames that have since been cropped
                change = Change(*json.loads(text))
                self._meant(change.about, change.before + change.after)
                self.changes.append((self._key_of(sheet.as_row(change.about)), change))
        self._mend()

    def _mend(self) -> None:
        """Put back what an old copy has wiped, and forget the answers that the user has changed by hand."""
        latest = dict(self.changes)
        found = {key: self._meaning(self.rows(key)) for key in latest}
        steps = [(key, self._meant(c.about, c.before), self._meant(c.about, c.after)) for key, c in self.changes]
        copied = likeliest_copy(steps, found)
        differing = {key for key, after in {key: after for key, _, after in steps}.items() if found[key] != after}
        by_hand = {key for key in differing if found[key] != copied[key]}
        first = dict(reversed(self.changes))
        by_hand |= {key for key in differing if first[key].before and not self.rows(key)}  # the user deleted the row
        if wiped := [key for key in latest if key in differing and key not in by_hand]:
            mended = [latest[key]._replace(before=self.cells(key)) for key in wiped]
            for key, change in zip(wiped, mended, strict=True):
                self._set(key, change.about, change.after)
            self.sheet.save()
            self.put_back = mended
        if by_hand:
            self.changes = [(key, change) for key, change in self.changes if key not in by_hand]
            write_text(self._journal, "\n".join(json.dumps(change) for _, change in self.changes))

    def _meant(self, about: Cells, cells: list[Cells]) -> T:
        return self._meaning([self.sheet.as_row(about | own) for own in cells])


def likeliest_copy(steps: Sequence[tuple[K, T, T]], found: dict[K, T]) -> dict[K, T]:
    """Of all the states that these steps (key, before, after) led through, the latest one nearest to `found`."""
    state = {key: after for key, _, after in steps}
    walked, edits, fewest, kept = dict(state), 0, 0, len(steps)
    for position, (key, before, _) in reversed(list(enumerate(steps))):
        edits += (before != found[key]) - (walked[key] != found[key])
        walked[key] = before
        if edits < fewest:
            fewest, kept = edits, position
    return state | {key: before for key, before, _ in reversed(steps[kept:])}
