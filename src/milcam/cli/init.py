"""`milcam init`: a study folder for a folder of images. Whatever is there already stays."""

import json
import shlex
from contextlib import chdir
from pathlib import Path

from milcam.errors import InputError, refuse
from milcam.io.files import write_table, write_text
from milcam.settings.loading import load_settings
from milcam.settings.places import CONFIG, PROFILE, WORKFLOW_ROOT
from milcam.sheets.editing import append_rows, require_editable
from milcam.sheets.reading import file_key, path_cell, read_sheet
from milcam.study.manifest import Sample
from milcam.study.regions import TILE_COLUMNS
from milcam.study.samples import sample_cells
from milcam.study.season import find_images

SAMPLES, TILES = Path("samples.tsv"), Path("tile_labels.tsv")
SHORT_CONFIG = """\
# This study's settings. Every other key keeps its default; config/README.md in milcam lists them all.
samples: {samples}
tile_labels: {tiles}

# What `milcam run predict` measures. Remove a # for millimetres, or for depths.
images: {images}
predict:
  # mm_per_px: 0.025
  # window_pitch_mm: 13.5
  # tube_angle: 30
"""


def start_study(images: Path, study: Path) -> str:
    """Return what to tell the user."""
    if not images.is_dir():
        raise InputError(f"{images}: no such folder. Name the folder that holds your images.")
    samples = find_images(images := images.resolve())
    refuse(
        [f"{each.image!a}: this name cannot stand in a sheet. Rename the file." for each in samples if not _fits(each)]
    )
    study.mkdir(parents=True, exist_ok=True)
    with chdir(study):
        config = SHORT_CONFIG.format(
            samples=SAMPLES, tiles=TILES, images=json.dumps(path_cell(images, SAMPLES), ensure_ascii=False)
        )
        is_new = not CONFIG.exists()
        if is_new:
            write_text(CONFIG, config)
        if is_new and not TILES.exists():
            write_table(TILES, [], TILE_COLUMNS)
        if not PROFILE.exists():
            write_text(PROFILE, (WORKFLOW_ROOT / PROFILE).read_text())
        sheet = load_settings().samples or SAMPLES
        added = _add_rows(sheet, samples)
    where = f" -d {shlex.quote(str(study))}" if study != Path() else ""
    placed = sum(bool(sample.detail("tube")) for sample in samples)
    return (
        f"Found {len(samples):,} images, {placed:,} with a tube in their name. Added {added:,} to {study / sheet}.\n"
        f"Next: milcam label{where}, then milcam run{where}"
    )


def _fits(sample: Sample) -> bool:
    return "\\" not in sample.image and not any("\ud800" <= letter <= "\udfff" for letter in sample.image)


def _add_rows(sheet: Path, samples: list[Sample]) -> int:
    if not sheet.exists():
        write_table(sheet, [], ("image", "label", "tube", "window", "date"))
    listed = {file_key(row.path("image")) for row in read_sheet(sheet, ("image",), may_be_empty=True)}
    new = [sample_cells(sample.path, sheet) for sample in samples if file_key(sample.path) not in listed]
    if new:
        require_editable(sheet)
        append_rows(sheet, ("image",), new)
    return len(new)
