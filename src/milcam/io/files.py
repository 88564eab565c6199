"""Writing results so that a half-written file never carries a finished one's name."""

import csv
import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real
from pathlib import Path
from typing import Any

Record = dict[str, Any]
PLAIN = (str, int, type(None))  # tried first: the abstract types are slow, and a table may have a million cells


@contextmanager
def written(path: Path) -> Iterator[Path]:
    """Yield a scratch name that becomes `path` once the block has finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial.{path.name}")
    try:
        yield partial
        with partial.open("rb+") as stream:
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with written(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=1) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_table(
    path: Path, records: Iterable[Mapping[str, Any]], columns: Iterable[str] = (), separator: str = "\t"
) -> None:
    """Write a TSV. `columns` come first, and make the header of a table with no rows."""
    rows = list(records)
    header = list(dict.fromkeys([*columns, *(column for row in rows for column in row)]))
    with written(path) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
        writer.writerow(map(_cell, header))
        writer.writerows([_cell(row.get(column)) for column in header] for row in rows)


def with_details(first: Record, details: Mapping[str, Any], last: Record) -> Record:
    """A row with the user's columns in the middle, renamed where one would replace ours."""
    return (
        first | {f"sheet_{key}" if key in first or key in last else key: cell for key, cell in details.items()} | last
    )


def read_table(path: Path) -> list[Record]:
    """Read a TSV that milcam or Snakemake wrote."""
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def _cell(value: Any) -> str:
    if isinstance(value, float) or (not isinstance(value, PLAIN) and _is_fraction(value)):
        return _decimal(float(value))
    text = "" if value is None else str(value)
    # A spreadsheet would run these as formulas.
    is_formula = text.startswith(("=", "+", "-", "@", "\t", "\r")) and not re.fullmatch(r"[+-][\d.,]*(e[+-]\d+)?", text)
    return f"'{text}" if is_formula else text


def _is_fraction(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, Integral)


def _decimal(value: float) -> str:
    """Six significant digits, and never fewer than three decimals: a large area stays exact."""
    if math.isnan(value):
        return ""
    return f"{value:.6g}" if abs(value) < 1000 else f"{value:.3f}".rstrip("0").rstrip(".")
