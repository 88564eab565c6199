"""Which files are images, their order, and what minirhizotron cameras write into their names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from milcam.errors import InputError
from milcam.sheets.dates import Readings, by_spelling, joint_readings, listed, narrowed, only_date

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")
DATE = r"\d{1,4}[.-](?:\d\d?|[a-z]{3})[.-]\d{1,4}|\d{4}_?\d\d_?\d\d|\d\d_\d\d_(?:19|20)\d\d"
# A number without L in the window's place counts the visits.
CAMERA_NAME = re.compile(
    rf"(?:(?P<experiment>.*)_)?T(?P<tube>\d+)_(?:L(?P<window>\d+)|\d+(?=_(?:{DATE})))"
    rf"(?:_(?P<date>{DATE})(?:_\d\d[.-]?\d\d[.-]?\d\d_(?P<session>\d+)|[T-]\d[\d.-]*)?)?(?:[_ ].*)?",
    re.IGNORECASE,
)


class _Name(NamedTuple):
    experiment: str = ""
    tube: str = ""
    window: str = ""
    date: str = ""  # as it is written
    session: str = ""


def name_details(stem: str) -> dict[str, str]:
    """What one name says by itself. 05.06.24 gives no date: that takes `name_readings`."""
    if not (name := _parsed(stem)).tube:
        return {}
    details = {"experiment": name.experiment, "tube": name.tube, "window": name.window}
    day = _date_by_itself(name.date)
    return details | {"date": day} if day else details


def name_readings(stems: Sequence[str], known: Sequence[str] = ()) -> list[Readings]:
    """The dates that each name can mean, given the other names and the ISO dates that are `known` for some."""
    names = [_parsed(stem) for stem in stems]
    readings = joint_readings(name.date for name in names)
    shown = {name.date: day for name, day in zip(names, known, strict=False) if day}
    for dates in map(set, by_spelling(cell for cell in readings if readings[cell])):
        orders = dict.fromkeys(set.intersection(*(set(readings[cell]) for cell in dates)))
        orders = narrowed(orders, partial(_agrees, [(readings[cell], shown[cell]) for cell in dates & set(shown)]))
        orders = narrowed(
            orders, partial(_follows_the_sessions, [each for each in names if each.date in dates], readings)
        )
        readings |= {cell: narrowed(readings[cell], orders.__contains__) for cell in dates}
    return [readings[name.date] for name in names]


def is_image_name(name: str) -> bool:
    return name[0] != "." and name.lower().endswith(IMAGE_SUFFIXES)


def frame_files(folder: Path) -> list[Path]:
    """In natural order, 2 before 10. A camera's names go by their date."""
    paths = sorted((path for path in folder.iterdir() if is_image_name(path.name)), key=_natural)
    readings = dict(zip(paths, name_readings([path.stem for path in paths]), strict=True))

    def day(order: str, path: Path) -> str:
        return only_date(readings[path]) or str(readings[path].get(order, ""))

    unsure = [path for path in paths if readings[path] and not only_date(readings[path])]
    orders = {order for path in unsure for order in readings[path]} or {""}
    first, *others = {tuple(sorted(paths, key=partial(day, order))) for order in orders}
    if others:
        raise InputError(
            f"{unsure[0]}: the date in this name may be {listed(readings[unsure[0]])}, so the frames have no one "
            "order. Rename them, with dates such as 2024.06.30."
        )
    return list(first)


def _natural(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)], path.name


def _parsed(stem: str) -> _Name:
    if not (match := CAMERA_NAME.fullmatch(stem)):
        return _Name()
    parts = match.groupdict("")
    return _Name(**parts | {key: str(int(parts[key])) for key in ("tube", "window") if parts[key]})


@cache
def _date_by_itself(written: str) -> str:
    return only_date(joint_readings([written])[written])


def _agrees(known: Sequence[tuple[Readings, str]], order: str) -> bool:
    """A date that is none of its name's readings was corrected by hand, and shows no order."""
    return all(str(each[order]) == day for each, day in known if day in map(str, each.values()))


def _follows_the_sessions(names: Sequence[_Name], readings: dict[str, Readings], order: str) -> bool:
    """A tube's later session has no earlier date."""
    visits = defaultdict(set)
    for name in (name for name in names if name.session):
        visits[name.experiment.casefold(), name.tube].add((int(name.session), readings[name.date][order]))
    return all(days == sorted(days) for days in ([day for _, day in sorted(tube)] for tube in visits.values()))
