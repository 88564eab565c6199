"""What one tab of the page works through: items, each with a picture and an answer that is saved at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import JsonValue

from milcam.errors import InputError
from milcam.io.boxes import Box
from milcam.io.files import Record
from milcam.sheets.ledger import Ledger

Item = TypeVar("Item")
Query = Mapping[str, str]


class NothingThere(InputError):
    """A gesture that met nothing. No answer is lost by it."""


class Saved(NamedTuple):
    undo: Callable[[], None]
    box: Box | None = None  # the part of the item's overlay that has changed


class Task(ABC, Generic[Item]):
    @abstractmethod
    def item(self, name: str) -> Item:
        """Raises LookupError or ValueError for a name that `listing` would never give."""

    @abstractmethod
    def listing(self, query: Query) -> Record:
        """The `names` of the items found, where to `start`, the `filters` on offer, and `more` if there are more."""

    @abstractmethod
    def card(self, item: Item) -> Record:
        """Its `title`, `note` and `size`, and the version of its `mask`."""

    @abstractmethod
    def answer(self, item: Item) -> JsonValue: ...

    def summary(self) -> Record:
        return {}

    @abstractmethod
    def picture(self, item: Item, is_full: bool) -> bytes: ...

    @abstractmethod
    def overlay(self, item: Item, is_full: bool) -> bytes: ...

    @abstractmethod
    def refresh(self) -> None:
        """Take in what other programs have written."""

    @abstractmethod
    def held(self) -> AbstractContextManager[object]:
        """Answers are up to date, and no other milcam writes them."""

    @abstractmethod
    def write(self, item: Item, answer: object) -> Saved:
        """Raises ValueError if it is no answer of this kind."""

    def patch(self, item: Item, box: Box) -> bytes | None:
        """That part of its full overlay, where this is quicker than the whole."""
        return None

    def actions(self) -> dict[str, Callable[..., None]]:
        """What the tab's further buttons do."""
        return {}

    def save(self, item: Item, seen: JsonValue, answer: object) -> Saved:
        """Nothing is overwritten that the user has not seen, neither by an answer nor by its undo."""
        with self.held():
            self._require(item, seen)
            saved, given = self.write(item, answer), self.answer(item)

        def undo() -> None:
            with self.held():
                self._require(item, given)
                saved.undo()

        return Saved(undo, saved.box)

    def _require(self, item: Item, expected: JsonValue) -> None:
        if self.answer(item) != expected:
            raise InputError("it was changed in another tab or program. It is now shown as it stands.")


class SheetTask(Task[Item]):
    """One whose answers stand in the user's sheets."""

    ledgers: Sequence[Ledger[Any, Any]]

    def refresh(self) -> None:
        for ledger in self.ledgers:
            ledger.refresh()

    @contextmanager
    def held(self) -> Iterator[None]:
        with ExitStack() as stack:
            for ledger in self.ledgers:
                stack.enter_context(ledger.held())
            yield

    def summary(self) -> Record:
        return {"put_back": {ledger.path.name: len(ledger.put_back) for ledger in self.ledgers if ledger.put_back}}

    def actions(self) -> dict[str, Callable[..., None]]:
        def keep() -> None:
            for ledger in self.ledgers:
                ledger.put_back = []

        def take_out() -> None:
            for ledger in self.ledgers:
                ledger.take_out_again()

        return {"keep": keep, "take-out": take_out}
