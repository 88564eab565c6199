"""The images to predict on, from a folder or a sheet, and the lengths that people traced on some of them."""

import os
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from milcam.errors import InputError
from milcam.settings.config import Settings
from milcam.sheets.file_names import IMAGE_SUFFIXES, is_image_name, name_details
from milcam.sheets.reading import Row, file_key, parse_rows, read_sheet
from milcam.study.corrections import with_corrections
from milcam.study.manifest import Sample, Study
from milcam.study.samples import read_samples, with_name_dates, with_tube_exclusions, with_unique_names


def load_season(config: Settings) -> Study:
    if not config.images:
        raise InputError("No images to predict on. Name a folder or a sheet with --config images=FOLDER.")
    if not (source := config.images).exists():
        raise InputError(f"{source}: no such folder or sheet. Relative paths start at the study folder, {Path.cwd()}.")
    is_sheet = source.is_file() and source.suffix.lower() not in IMAGE_SUFFIXES
    samples = read_samples(source, required=("image",)) if is_sheet else with_name_dates(find_images(source))
    samples = with_corrections(samples, config.corrections)
    if config.exclusions:
        samples = with_tube_exclusions(samples, config.exclusions)
    return Study(samples, {sample.name: [] for sample in samples})


def find_images(source: Path) -> list[Sample]:
    """One image, or all below a folder, but for hidden files and milcam's own results."""
    paths = [] if source.is_dir() else [source]
    for folder, subfolders, names in os.walk(source, followlinks=True):
        is_study = ".snakemake" in subfolders
        subfolders[:] = [name for name in subfolders if name[0] != "." and not (is_study and name == "results")]
        paths += [Path(folder, name) for name in names if is_image_name(name)]
    if not paths:
        raise InputError(f"{source}: no images here. milcam reads {', '.join(IMAGE_SUFFIXES)}.")
    top = source if source.is_dir() else source.parent
    return with_unique_names(
        [
            Sample(path.relative_to(top).as_posix(), path, str(source), details=tuple(name_details(path.stem).items()))
            for path in sorted(paths)
        ]
    )


def read_traced_lengths(sheet: Path, samples: Sequence[Sample]) -> tuple[str, dict[str, float]]:
    """The length column's name, and each image's median over its rows. Rows for other images are passed over."""
    rows = read_sheet(sheet, ("image",))
    column = next((name for name in ("length_mm", "length_px") if name in rows[0].cells), None)
    if column is None:
        raise InputError(f"{sheet}: no length column. Add length_mm or length_px.")
    by_path = {file_key(sample.path): sample for sample in samples}
    by_file_name, lengths = defaultdict(list), defaultdict(list)
    for sample in samples:
        for name in (sample.path.name, sample.path.stem):
            by_file_name[name].append(sample)

    def add(row: Row) -> None:
        image = row.relative_path("image")
        exact = by_path.get(file_key(sheet.parent / image))
        matches = [exact] if exact else by_file_name.get(PurePosixPath(image).name, [])
        if matches[1:]:
            raise row.error(f"several images are called '{image}'. Give its path, relative to this sheet.")
        if matches and (length := row.number(column)) is not None:
            lengths[matches[0].image].append(length)

    parse_rows(rows, add)
    if not lengths:
        raise InputError(f"{sheet}: none of its images is among those to predict on. Check the image column.")
    return column, {image: statistics.median(values) for image, values in lengths.items()}
