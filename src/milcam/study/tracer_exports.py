"""The exports of Rootfly and WinRHIZO Tron, as rows of `image` and `length_mm`."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from milcam.errors import InputError
from milcam.sheets.dates import joint_readings, listed, narrowed, only_date
from milcam.sheets.file_names import CAMERA_NAME
from milcam.sheets.layout import Layout
from milcam.sheets.reading import Row, column_key, parse_rows, read_layout, rows_of
from milcam.study.manifest import Sample

TRON_COLUMNS = ("tube#", "location#", "date", "totlength(mm)")
TRON_PARTS = ("alivelength(mm)", "deadlength(mm)")
ROOTFLY_COLUMNS = ("tube", "window", "rootid")
ROOTFLY_LENGTH = re.compile(r"length_(?P<date>.*?)_?\((?P<session>\d+)\)")
SESSION_DAYS = 7  # a session bears one date, and its round of the tubes may take this long


def exported_rows(sheet: Path, samples: Sequence[Sample]) -> list[Row] | None:
    """One row a traced image. None if the sheet is no such export."""
    for columns, read in ((TRON_COLUMNS, _tron), (ROOTFLY_COLUMNS, _rootfly)):
        try:
            layout = read_layout(sheet, columns)
        except InputError:
            continue
        if not (rows := list(read(sheet, layout, samples))):
            raise InputError(f"{sheet}: this export holds no lengths. Export the traced sessions again.")
        return rows
    return None


def _tron(sheet: Path, layout: Layout, samples: Sequence[Sample]) -> Iterator[Row]:
    """Of an image that was saved twice, the later row counts. Roots marked as gone do not."""
    (number, titles), *below = layout.lines[layout.header_at :]
    wanted = {*TRON_COLUMNS, *TRON_PARTS, "experiment"}
    header = ["image", *(title if column_key(title) in wanted else "" for title in titles[1:])]
    images = [
        (line, cells[: len(header)])
        for line, cells in below
        if cells[1:] and cells[1].strip().upper() not in ("ROOT", "SEG", "AXIS", titles[1].strip().upper())
    ]
    rows = rows_of(sheet, layout._replace(lines=[(number, header), *images], header_at=0))
    days, windows = joint_readings(row.text("date") for row in rows), _by_window(samples)
    names = {sample.path.name.casefold() for sample in samples}

    def as_row(row: Row) -> Row:
        length, parts = row.number("totlength(mm)"), [row.number(column) for column in TRON_PARTS]
        if length is not None and parts[0] is not None:
            length = min(length, parts[0] + (parts[1] or 0))
        place, options = (row.identifier("tube#"), row.identifier("location#")), days[row.text("date")].values()
        found = [own for own in windows[place] if own.detail("date") in map(str, options)]
        is_named = row.path("image").name.casefold() in names
        return _row(row, row.text("image"), [] if is_named else found, length)

    yield from {row.cells["image"].casefold(): row for row in parse_rows(rows, as_row)}.values()


def _rootfly(sheet: Path, layout: Layout, samples: Sequence[Sample]) -> Iterator[Row]:
    """A window counts as traced up to the last session at which it has a length or a death."""
    rows, windows, roots = rows_of(sheet, layout), _by_window(samples), defaultdict(list)
    columns = (
        {int(match["session"]): match for key in rows[0].cells if (match := ROOTFLY_LENGTH.fullmatch(key))}
        if rows
        else {}
    )
    days = _session_dates(sheet, {session: match["date"] for session, match in columns.items()}, samples)
    if not days and not any(map(_session, samples)):
        raise InputError(f"{sheet}: its sessions have no dates. Give as images a sheet with a column session.")

    def add(row: Row) -> None:
        died = row.number("died_(session_number)") or 0
        lengths = {session: row.number(match[0]) for session, match in columns.items() if not 0 < died <= session}
        last = max([died, *(session for session, length in lengths.items() if length is not None)])
        roots[row.identifier("tube"), row.identifier("window")].append((row, lengths, last))

    parse_rows(rows, add)
    for (tube, window), own in roots.items():
        for session in (session for session in columns if session <= max(last for *_, last in own)):
            found = [sample for sample in windows[tube, window] if _is_of(sample, session, days)]
            length = sum(lengths.get(session) or 0 for _, lengths, _ in own)
            yield _row(own[0][0], f"tube {tube}, window {window}, session {session}", found, length)


def _session_dates(sheet: Path, written: dict[int, str], samples: Sequence[Sample]) -> dict[int, date]:
    """Where day and month could be either way round, the images' dates tell."""
    readings, known = joint_readings(written.values()), {sample.detail("date") for sample in samples}
    days = {}
    for session, cell in written.items():
        if options := narrowed(readings[cell], lambda order, own=readings[cell]: str(own[order]) in known):  # type: ignore[misc]
            if not (day := only_date(options)):
                raise InputError(f"{sheet}: the date of session {session} is ambiguous. Write {listed(options)}.")
            days[session] = date.fromisoformat(day)
    return days


def _is_of(sample: Sample, session: int, days: dict[int, date]) -> bool:
    if session not in days or not sample.detail("date"):
        return _session(sample) == session
    apart = {number: abs((date.fromisoformat(sample.detail("date")) - day).days) for number, day in days.items()}
    return apart[session] == min(apart.values()) < SESSION_DAYS


def _session(sample: Sample) -> int | None:
    named = CAMERA_NAME.fullmatch(sample.path.stem)
    cell = sample.detail("session") or (named and named["session"]) or ""
    return int(cell) if cell.isdecimal() else None


def _by_window(samples: Sequence[Sample]) -> dict[tuple[str, str], list[Sample]]:
    """A scanner's one picture of a tube is its window 1."""
    windows = defaultdict(list)
    for sample in samples:
        tube, window = sample.detail("tube"), sample.detail("window") or "1"
        for name in (tube, f"{sample.detail('experiment')} {tube}"):
            windows[name, window].append(sample)
    return windows


def _row(source: Row, title: str, found: Sequence[Sample], length: float | None) -> Row:
    if found[1:]:
        found = [
            own for own in found if own.detail("experiment").casefold() == source.text("experiment").casefold()
        ] or found
    if found[1:]:
        raise source.error(f"{title} may be {found[0].image} or {found[1].image}. Predict on only one of them.")
    cells = {
        "image": os.path.abspath(found[0].path) if found else title,
        "length_mm": "" if length is None else f"{length:.6f}",
    }
    return replace(source, cells=cells, columns={})
