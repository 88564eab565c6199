"""The samples sheet: one row an image."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from milcam.errors import InputError, refuse
from milcam.sheets.dates import DAY_FIRST, MONTH_FIRST, listed, only_date, read_dates
from milcam.sheets.file_names import name_details, name_readings
from milcam.sheets.reading import YES_OR_NO, Row, as_it_looks, file_key, parse_rows, path_cell, read_sheet
from milcam.study.manifest import Sample

LABELS: dict[str, bool | None] = YES_OR_NO | {
    "root": True,
    "roots": True,
    "soil": False,
    "no root": False,
    "no roots": False,
    "skip": None,
}
SPLITS = {"train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}
NUMBER_COLUMNS = ("mm_per_px", "mm_per_px_y", "depth_cm")
OWN_COLUMNS = {"image", "label", "split", "mask", "exclude", "unusable"}


def read_label(row: Row) -> bool | None:
    return row.choice("label", LABELS, "Write root or soil, or leave it empty.")


def why_unusable(row: Row) -> str:
    return row.text("unusable") if YES_OR_NO.get(row.text("unusable").lower(), True) else ""


def read_samples(
    sheet: Path, required: Sequence[str] = ("image", "label"), is_wanted: Callable[[Row], bool] = lambda row: True
) -> list[Sample]:
    rows = read_sheet(sheet, required)
    if "date" in rows[0].cells:
        rows = [replace(row, cells=row.cells | {"date": day}) for row, day in zip(rows, read_dates(rows), strict=True)]
    samples = parse_rows(list(filter(is_wanted, rows)), _parse_sample)
    _refuse_repeats(samples)
    return with_unique_names(with_name_dates(samples))


def with_name_dates(samples: Sequence[Sample]) -> list[Sample]:
    """Date the images whose names, such as 05.06.24, mean something only beside the others."""
    readings = name_readings([sample.path.stem for sample in samples], [sample.detail("date") for sample in samples])
    visits, places = defaultdict(set), [_window_of(sample) for sample in samples]
    for place, each in zip(places, readings, strict=True):
        visits[place].add(tuple(each.values()))
    dated = []
    for sample, place, each in zip(samples, places, readings, strict=True):
        if each and not sample.detail("date"):
            if not only_date(each) and (len(visits[place]) > 1 or set(each) != {DAY_FIRST, MONTH_FIRST}):
                raise InputError(
                    f"{sample.place}: the date in the name '{sample.image}' may be {listed(each)}, and no other name "
                    "shows which. Give this image's date in the `date` column of a sheet; `milcam init` writes one."
                )
            # One visit has no interval to get wrong, and scanners put the day first unless they are told otherwise.
            day = only_date(each) or each[DAY_FIRST].isoformat()
            sample = replace(sample, details=tuple((dict(sample.details) | {"date": day}).items()))
        dated.append(sample)
    return dated


def sample_cells(image: Path, sheet: Path) -> dict[str, str]:
    """A new row for an image. The experiment is free text, and is read from the name again."""
    return {**name_details(image.stem), "experiment": "", "image": path_cell(image, sheet)}


def with_tube_exclusions(samples: Sequence[Sample], sheet: Path) -> list[Sample]:
    """Give each image that has no exclusion mask its window's, or else its tube's."""
    masks: dict[tuple[str, ...], Path | None] = {}
    tubes = {_window_of(sample)[1] for sample in samples}

    def add(row: Row) -> None:
        named = (as_it_looks(row.text("experiment")), row.identifier("tube"), row.identifier("window"))
        place = tuple(map(str.casefold, named))
        if place in masks:
            raise row.error("this tube and window stand twice. Keep one row.")
        if place[1] not in tubes and not place[1].isdecimal() and all(map(str.isdecimal, tubes)):
            raise row.error(f"tube is '{row.cells['tube']}', but the images' tubes are numbers. Write its number.")
        masks[place] = row.existing_path("exclude")

    def mask_of(sample: Sample) -> Path | None:
        experiment, tube, window = _window_of(sample)
        found = (masks.get((named, tube, part)) for part in (window, "") for named in (experiment, ""))
        return sample.exclude or next(filter(None, found), None)

    parse_rows(read_sheet(sheet, ("tube", "exclude")), add)
    return [replace(sample, exclude=mask_of(sample)) for sample in samples]


def with_unique_names(samples: Sequence[Sample]) -> list[Sample]:
    """Name each image by its stem, and add folders, then the extension, only where two would collide."""
    options = [_name_options(PurePosixPath(sample.image)) for sample in samples]
    chosen = [0] * len(samples)
    while True:
        names = [option[index] for option, index in zip(options, chosen, strict=True)]
        uses = Counter(name.casefold() for name in names)
        clashing = [index for index, name in enumerate(names) if uses[name.casefold()] > 1]
        if not clashing:
            return [replace(sample, name=name) for sample, name in zip(samples, names, strict=True)]
        for index in clashing:
            chosen[index] += 1
            if chosen[index] == len(options[index]):
                options[index].append(f"{options[index][-1]}__{index + 1}")


def _window_of(sample: Sample) -> tuple[str, ...]:
    return tuple(as_it_looks(sample.detail(column)).casefold() for column in ("experiment", "tube", "window"))


def _name_options(image: PurePosixPath) -> list[str]:
    folders = [part for part in image.parent.parts if part not in ("/", "..")]
    stems = ["__".join([*folders[len(folders) - count :], image.stem]) for count in range(len(folders) + 1)]
    return [*stems, stems[-1] + image.suffix]


def _parse_sample(row: Row) -> Sample:
    if (path := row.existing_path("image")) is None:
        raise row.error("the image cell is empty. Name an image, or delete the row.")
    details = {column: as_it_looks(cell) for column, cell in row.cells.items() if column not in OWN_COLUMNS}
    details |= {column: row.identifier(column) for column in ("tube", "window") if column in details}
    for column in (column for column in NUMBER_COLUMNS if column in details):
        value = row.number(column)
        if value is not None and value <= 0 and column != "depth_cm":
            raise row.error(f"{column} must be above 0. Leave it empty if the scale is unknown.")
        details[column] = "" if value is None else repr(value)
    details |= {column: cell for column, cell in name_details(path.stem).items() if not details.get(column)}
    return Sample(
        image=row.relative_path("image"),
        path=path,
        place=row.place,
        is_root=read_label(row),
        split=row.choice("split", SPLITS, "Write train, val or test.") or "",
        mask=row.existing_path("mask"),
        exclude=row.existing_path("exclude"),
        unusable=why_unusable(row),
        details=tuple(details.items()),
    )


def _refuse_repeats(samples: Sequence[Sample]) -> None:
    first: dict[str, Sample] = {}
    refuse(
        [
            f"{sample.place}: '{sample.image}' is listed twice (also {earlier.place}). Keep one row."
            for sample in samples
            if (earlier := first.setdefault(file_key(sample.path), sample)) is not sample
        ]
    )
