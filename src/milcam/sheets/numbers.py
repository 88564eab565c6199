"""Numbers in a sheet, with a decimal point or comma and any grouping of thousands, never guessed."""

import math
import re
from collections.abc import Iterable

GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([\s,.'])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d*)?")
TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
PLAIN_DECIMAL = re.compile(r"[+-]?\d*([.,])\d+")


def decimal_mark(cells: Iterable[str], separator: str) -> str:
    """What the sheet's other numbers show, or its separator does. Empty if nothing tells."""
    shown = {
        match[1] for cell in cells if (match := PLAIN_DECIMAL.fullmatch(cell)) and not TWO_READINGS.fullmatch(cell)
    }
    return shown.pop() if len(shown) == 1 else "." if separator == "," else ""


def read_number(cell: str, mark: str, separator: str) -> float:
    """Raises ValueError with the remedy."""
    if either := TWO_READINGS.fullmatch(cell):
        # Semicolons are how spreadsheets save where a point groups thousands.
        if not mark and (either[1] == "," or separator == ";"):
            raise ValueError(f"That may be a decimal or thousands. Write {cell}0 or {cell.replace(either[1], '')}.")
        cell = cell if either[1] == (mark or ".") else cell.replace(either[1], "")
    elif grouped := GROUPED.fullmatch(cell):
        cell = cell.replace(grouped[1], "")
    try:
        if math.isfinite(value := float(cell.replace(",", "."))):
            return value
    except ValueError:
        pass
    raise ValueError("Write a plain number.")


def plain_number(cell: str) -> str:
    """007, 7 and 7.0 are the same count, and 1,020 or 1.020 can only be a thousand and twenty. Other text stays."""
    if re.fullmatch(r"[1-9]\d{0,2}([\s,.']\d{3})+", cell):
        return re.sub(r"\D", "", cell)
    match = re.fullmatch(r"0*(\d+)([.,]0+)?", cell)
    return match[1] if match else cell
