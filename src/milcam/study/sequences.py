"""The sequences sheet: one row a video or volume, with its points."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from milcam.errors import InputError
from milcam.settings.config import Settings
from milcam.sheets.file_names import frame_files
from milcam.sheets.reading import Row, as_it_looks, parse_rows, read_sheet
from milcam.study.manifest import stamp

# It names a folder beside the report and the tables, and travels to cluster jobs on a command line.
NAME_PATTERN = r"\w(?:[\w .()+-]{0,98}[\w)])?(?<!\.html)(?<!\.tsv)"


@dataclass(frozen=True)
class Sequence:
    name: str
    frames: Path
    points: Path
    truth: Path | None
    place: str


def load_sequences(config: Settings) -> dict[str, Sequence]:
    if not config.sequences:
        raise InputError("No sequences sheet. Name one with --config sequences=SHEET; docs/track.md describes it.")
    return read_sequences(config.sequences)


def read_sequences(sheet: Path) -> dict[str, Sequence]:
    first: dict[str, Row] = {}

    def parse(row: Row) -> Sequence:
        name = as_it_looks(row.cells["name"])
        if not re.fullmatch(NAME_PATTERN, name):
            raise row.error(f"the name '{name}' cannot name a folder. Use letters, digits, spaces and _ - . ( ) only.")
        if (earlier := first.setdefault(name.casefold(), row)) is not row:
            raise row.error(f"the name '{name}' stands twice (also row {earlier.line}). Rename one.")
        frames = row.existing_path("frames")
        if frames is None or not row.text("points"):
            raise row.error("frames or points is empty. Name both; `milcam label` can fill a new points file.")
        return Sequence(name, frames, row.path("points"), row.existing_path("truth"), row.place)

    return {sequence.name: sequence for sequence in parse_rows(read_sheet(sheet, ("name", "frames", "points")), parse)}


def source_files(source: Path) -> list[Path]:
    return frame_files(source) if source.is_dir() else [source]


def source_digest(source: Path | None) -> str:
    """Changes when a frame is added, renamed or replaced."""
    stamps = [(path.name, stamp(path)) for path in source_files(source)] if source else []
    return hashlib.sha256(repr(stamps).encode()).hexdigest()
