"""Numbers in a sheet, with a decimal point or comma and any grouping of thousands, never guessed."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([\s,.'\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d*)?")
TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
PLAIN_DECIMAL = re.compile(r"[+-]?\d*([.,])\d+")


@dataclass(frozen=True)
class Column:
    """Only its own column says what the mark in 1,020 means. Others may hold lists, or someone else's typing."""

    cells: Sequence[str]
    separator: str = ""

    def number(self, cell: str, is_whole: bool = False) -> float:
        """Raises ValueError with the remedy."""
        cell = cell.replace("−", "-")
        if either := TWO_READINGS.fullmatch(cell):
            if self._groups_thousands(cell, either[1], is_whole):
                cell = cell.replace(either[1], "")
        elif grouped := GROUPED.fullmatch(cell):
            cell = cell.replace(grouped[1], "")
        with suppress(ValueError):
            value = float(cell.replace(",", "."))
            if math.isfinite(value) and "_" not in cell and (value.is_integer() or not is_whole):
                return value
        raise ValueError("Write a whole number." if is_whole else "Write a plain number.")

    def _groups_thousands(self, cell: str, mark: str, is_whole: bool) -> bool:
        decimals, groupings = self._marks
        if is_whole and not cell.endswith("000"):
            return True
        if (mark in decimals) != (mark in groupings):
            return mark in groupings
        if is_whole and mark in self._whole_groupings:
            return True
        # Spreadsheets save with semicolons where the comma is the decimal mark.
        is_usual = mark == ("," if self.separator == ";" else ".")
        if is_usual and not decimals and not (is_whole and self._has_bare_numbers):
            return False
        as_decimal = cell.partition(mark)[0] if is_whole else f"{cell}0"
        raise ValueError(f"That may be a decimal or thousands. Write {as_decimal} or {cell.replace(mark, '')}.")

    @cached_property
    def _marks(self) -> tuple[set[str], set[str]]:
        """The decimal marks and the groupings of the cells that have one reading."""
        decimals, groupings = set(), set()
        for cell in (cell for cell in self.cells if not TWO_READINGS.fullmatch(cell)):
            if grouped := GROUPED.fullmatch(cell):
                groupings.add(grouped[1])
                decimals.add(grouped[2])
            elif plain := PLAIN_DECIMAL.fullmatch(cell):
                decimals.add(plain[1])
        return decimals - {None}, groupings

    @cached_property
    def _whole_groupings(self) -> set[str]:
        return {match[1] for cell in self.cells if (match := TWO_READINGS.fullmatch(cell)) and cell[-3:] != "000"}

    @cached_property
    def _has_bare_numbers(self) -> bool:
        """A column that is written with three decimals has them in every cell."""
        return any(map(str.isdecimal, self.cells))
