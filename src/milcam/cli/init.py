"""`milcam init`: a study folder for a folder of images. No sheet, label or comment that is there already is lost."""

import json
import os
import re
import shlex
from collections.abc import Collection, Iterator
from contextlib import chdir, suppress
from pathlib import Path

from milcam.errors import InputError
from milcam.io.files import write_table, write_text
from milcam.settings.config import Settings
from milcam.settings.loading import load_settings
from milcam.settings.places import CONFIG, PROFILE, WORKFLOW_ROOT
from milcam.sheets.editing import append_rows, require_editable
from milcam.sheets.reading import file_key, path_cell, read_sheet
from milcam.study.manifest import Sample
from milcam.study.regions import TILE_COLUMNS
from milcam.study.samples import sample_cells
from milcam.study.season import find_images

SAMPLES, TILES = Path("samples.tsv"), Path("tile_labels.tsv")
SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
IMAGES_LINE = re.compile(r"^images:.*$", re.MULTILINE)
SHORT_CONFIG = """\
# This study's settings. Every other key keeps its default; config/README.md in milcam lists them all.
samples: {samples}
tile_labels: {tiles}

# What `milcam run predict` measures, with the columns that the sheet gives each image. Remove a # to set a key.
images: {images}
predict:
  # mm_per_px: 0.025
  # window_pitch_mm: 13.5  # along the tube
  # tube_angle: 30  # degrees from the vertical, not from the ground: 0 is an upright tube
summary:
  # by: [treatment, depth_class]
"""


def start_study(images: Path, study: Path) -> str:
    """Return what to tell the user."""
    if not images.is_dir():
        raise InputError(f"{images}: no such folder. Name the folder that holds your images.")
    found = find_images(images := images.resolve())
    samples = [sample for sample in found if _fits(sample)]
    study.mkdir(parents=True, exist_ok=True)
    with chdir(study):
        if not CONFIG.exists():
            write_text(CONFIG, SHORT_CONFIG.format(samples=SAMPLES, tiles=TILES, images=_quoted(images)))
            if not TILES.exists():
                write_table(TILES, [], TILE_COLUMNS)
        if not PROFILE.exists():
            write_text(PROFILE, (WORKFLOW_ROOT / PROFILE).read_text())
        config = load_settings()
        sheet = config.samples or SAMPLES
        added = _add_rows(sheet, samples)
        notes = [*_measure_all(config.images, images, sheet), *_other_sheets(images, samples, config)]
    if unfit := [sample.image for sample in found if not _fits(sample)]:
        notes.append(f"Left out {len(unfit):,} that cannot be opened, or named in a sheet: {', '.join(unfit[:5])}")
    where = f" -d {shlex.quote(str(study))}" if study != Path() else ""
    placed = sum(bool(sample.detail("tube")) for sample in samples)
    first = f"Found {len(samples):,} images, {placed:,} with a tube in their name. Added {added:,} to {study / sheet}."
    return "\n".join([first, *notes, f"Next: milcam label{where}, then milcam run{where}"])


def _fits(sample: Sample) -> bool:
    return "\\" not in sample.image and os.path.isfile(sample.path)


def _quoted(path: Path) -> str:
    return json.dumps(path_cell(path.resolve(), SAMPLES), ensure_ascii=False)


def _measure_all(measured: Path | None, images: Path, sheet: Path) -> Iterator[str]:
    """One folder no longer holds all of the study's images, but its sheet does."""
    if measured and not measured.is_file() and not images.is_relative_to(measured.resolve()):
        text = CONFIG.read_text(encoding="utf-8")
        write_text(CONFIG, IMAGES_LINE.sub(lambda _: f"images: {_quoted(sheet)}", text))
        yield f"`predict` now measures all of {sheet}, and not only {measured}. After a visit, run `milcam init` first."


def _other_sheets(images: Path, samples: list[Sample], config: Settings) -> Iterator[str]:
    """The user's own, in or beside the images' folder, or in the study's."""
    used = {os.path.realpath(path) for path in (config.samples, config.tile_labels, config.traced_lengths) if path}
    keys, folders = {file_key(sample.path) for sample in samples}, dict.fromkeys([images, images.parent, Path.cwd()])
    for path in (path for folder in folders for path in sorted(folder.glob("[!.]*"))):
        if path.suffix.lower() in SHEET_SUFFIXES and os.path.realpath(path) not in used:
            with suppress(InputError, OSError):
                rows = read_sheet(path, ("image",))
                if listed := keys & {file_key(row.path("image")) for row in rows}:
                    columns, role = rows[0].cells, _role(rows[0].cells)
                    yield (
                        f"{path} lists {len(listed):,} of these images ({', '.join(columns)}), and is not in use. "
                        f"To use it, set `{role}: {_quoted(path)}` in {CONFIG}."
                    )


def _role(columns: Collection[str]) -> str:
    if set(TILE_COLUMNS) <= set(columns):
        return "tile_labels"
    return "traced_lengths" if {"length_mm", "length_px"} & set(columns) else "samples"


def _add_rows(sheet: Path, samples: list[Sample]) -> int:
    if not sheet.exists():
        write_table(sheet, [], ("image", "label", "tube", "window", "date"))
    listed = {file_key(row.path("image")) for row in read_sheet(sheet, ("image",), may_be_empty=True)}
    new = [sample_cells(sample.path, sheet) for sample in samples if file_key(sample.path) not in listed]
    if new:
        require_editable(sheet)
        append_rows(sheet, ("image",), new)
    return len(new)
