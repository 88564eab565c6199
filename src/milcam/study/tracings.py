"""The lengths that people traced on some of a season's images."""

import filecmp
import os
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from milcam.errors import InputError
from milcam.sheets.reading import Row, file_key, parse_rows, read_sheet
from milcam.study.samples import Sample
from milcam.study.tracer_exports import exported_rows


@dataclass(frozen=True)
class Tracings:
    column: str  # length_mm or length_px
    by_tracer: dict[str, dict[str, float]]  # by image, then by tracer
    names_tracers: bool  # otherwise each row counts as a tracer of its own
    unmatched: list[str]  # the rows' images that are not in the season


def read_traced_lengths(sheet: Path, samples: Sequence[Sample], has_scale: bool) -> Tracings:
    rows = exported_rows(sheet, samples) or read_sheet(sheet, ("image",))
    if not (columns := [name for name in ("length_mm", "length_px") if any(row.text(name) for row in rows)]):
        raise InputError(f"{sheet}: no lengths. Add a column length_mm or length_px.")
    if (column := columns[0 if has_scale else -1]) == "length_mm" and not has_scale:
        raise InputError(f"{sheet}: its lengths are in millimetres, and no image has a scale. Give mm_per_px.")
    by_path, by_name = {file_key(sample.path): sample for sample in samples}, defaultdict(list)
    for sample in samples:
        for name in (sample.path.name, sample.path.stem):
            by_name[_plain(name)].append(sample)
    lengths: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    unmatched = []

    def add(row: Row) -> None:
        if (length := row.number(column)) is None:
            return
        if length < 0:
            raise row.error(f"{column} is {length:g}. A length is 0 or more; leave the cell empty if it is unknown.")
        image, exact = row.relative_path("image"), by_path.get(file_key(row.path("image")))
        namesakes = by_name.get(_plain(PurePosixPath(image).name), [])
        matches = [exact] if exact else [sample for sample in namesakes if _means(row, sample)]
        if matches[1:]:
            raise row.error(f"several images are called '{image}'. Give its path, relative to this sheet.")
        if matches:
            lengths[matches[0].image][row.text("tracer") or f"row {row.line}"].append(length)
        else:
            unmatched.append(image)

    parse_rows(rows, add)
    if not lengths:
        raise InputError(f"{sheet}: none of its images is among those to predict on. Check the image column.")
    medians = {image: {who: statistics.median(own) for who, own in by.items()} for image, by in lengths.items()}
    return Tracings(column, medians, any(row.text("tracer") for row in rows), list(dict.fromkeys(unmatched)))


def _plain(name: str) -> str:
    return normalize("NFC", name).casefold()


def _means(row: Row, namesake: Sample) -> bool:
    """Whether a row means this image of the same name, and not one in another folder."""
    folders = PurePosixPath(_plain(row.relative_path("image"))).parent.parts
    if folders and os.path.isfile(path := row.path("image")):
        return os.path.isfile(namesake.path) and filecmp.cmp(path, namesake.path, shallow=False)
    # A path from another computer: the folders that the season knows must agree, and at least the nearest one.
    known = PurePosixPath(_plain(namesake.image)).parent.parts or (_plain(namesake.path.absolute().parent.name),)
    return all(theirs == ours for theirs, ours in zip(reversed(folders), reversed(known), strict=False))
