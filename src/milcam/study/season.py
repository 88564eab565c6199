"""The images to predict on, from a folder or a sheet, with all that the study knows of them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from milcam.errors import InputError
from milcam.io.files import read_table
from milcam.settings.config import Settings
from milcam.sheets.file_names import IMAGE_SUFFIXES, name_details
from milcam.sheets.reading import file_key
from milcam.study.corrections import with_corrections
from milcam.study.folders import image_paths, printable
from milcam.study.manifest import Sample, Study
from milcam.study.samples import read_samples, with_name_dates, with_tube_exclusions, with_unique_names

NEW = "new"  # the split of an image that was not in the sheet when the model was trained


def load_season(config: Settings) -> Study:
    if not (source := config.images or config.samples):
        raise InputError("No images to predict on. Name a folder or a sheet with --config images=FOLDER.")
    if not source.exists():
        raise InputError(f"{source}: no such folder or sheet. Relative paths start at the study folder, {Path.cwd()}.")
    if source.is_file() and source.suffix.lower() not in IMAGE_SUFFIXES:
        samples = read_samples(source, required=("image",))
    else:
        samples = find_images(source)
        if config.samples and config.samples.is_file():
            samples = _with_rows(samples, config.samples)
        samples = with_name_dates(samples)
    if config.exclusions:
        samples = with_tube_exclusions(samples, config.exclusions)
    samples = _with_splits(with_corrections(samples, config.corrections), config.model.parent / "tables" / "splits.tsv")
    if not (usable := [sample for sample in samples if not sample.unusable]):
        raise InputError(f"{source}: every image is marked as unusable. Empty that cell for those to measure.")
    return Study(usable, {sample.name: [] for sample in usable}, tuple(each for each in samples if each.unusable))


def find_images(source: Path) -> list[Sample]:
    """One image, or all below a folder, but for hidden files and milcam's own."""
    paths, top = (image_paths(source), source) if source.is_dir() else ([source], source.parent)
    if not paths:
        raise InputError(f"{source}: no images here. milcam reads {', '.join(IMAGE_SUFFIXES)}.")
    names = (printable(path.relative_to(top).as_posix()) for path in paths)
    return with_unique_names(
        [
            Sample(name, path, printable(str(source)), details=tuple(name_details(PurePosixPath(name).stem).items()))
            for name, path in zip(names, paths, strict=True)
        ]
    )


def _with_rows(samples: Sequence[Sample], sheet: Path) -> list[Sample]:
    """An image that the study's sheet lists gets its row. Rows for other images need not be right."""
    found = {file_key(sample.path) for sample in samples if os.path.exists(sample.path)}
    listed = read_samples(sheet, ("image",), lambda row: file_key(row.path("image")) in found)
    rows = {file_key(sample.path): sample for sample in listed}
    return [
        replace(rows.get(file_key(sample.path), sample), image=sample.image, name=sample.name) for sample in samples
    ]


def _with_splits(samples: Sequence[Sample], table: Path) -> list[Sample]:
    """Where the sheet gives none, the split that the image had when the model was trained."""
    if not table.is_file():
        return list(samples)
    by_file_name = defaultdict[str, dict[str, str]](dict)
    for row in read_table(table):
        by_file_name[PurePosixPath(row["image"]).name][row["image"]] = row["split"]

    def split_of(sample: Sample) -> str:
        namesakes = by_file_name.get(sample.path.name, {})
        splits = {split for image, split in namesakes.items() if f"/{image}".endswith(f"/{sample.image}")}
        # In doubt an image counts as one that the model has seen.
        return max(splits or namesakes.values(), key=lambda split: (split == "train", split), default=NEW)

    return [replace(sample, split=sample.split or split_of(sample)) for sample in samples]
