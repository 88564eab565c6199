"""Which images to offer first, and finding them again by tube, date and name."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import TypeVar
from unicodedata import normalize

from milcam.io.files import Record
from milcam.page.library import Photo
from milcam.page.task import Query
from milcam.study.manifest import stable_hash

T = TypeVar("T")


def spread(photos: Sequence[Photo]) -> list[Photo]:
    """Every tube once before any twice, and each tube through its dates from a different start."""
    tubes, shuffled = [], sorted(photos, key=lambda photo: stable_hash(photo.sample.image))
    for number, own in enumerate(_grouped(shuffled, lambda photo: "/".join(photo.window[:2]))):
        dates = _grouped(own, lambda photo: photo.details.get("date", ""))
        start = number % len(dates)
        tubes.append(in_turn(dates[start:] + dates[:start]))
    return in_turn(tubes)


def in_turn(groups: Iterable[Iterable[T]]) -> list[T]:
    return [item for turn in zip_longest(*groups) for item in turn if item is not None]


def matching(photos: Sequence[Photo], query: Query) -> Sequence[Photo]:
    for column in ("tube", "date"):
        if wanted := query.get(column):
            photos = [photo for photo in photos if photo.details.get(column) == wanted]
    for word in normalize("NFC", query.get("name", "")).casefold().split():
        photos = [photo for photo in photos if word in photo.searched]
    return photos


def menus(photos: Sequence[Photo]) -> Record:
    """Each menu's entries, as pairs of a value and its caption."""
    tubes, dates = ({photo.details.get(column, "") for photo in photos} - {""} for column in ("tube", "date"))
    return {
        "tube": [("", "Every tube"), *((tube, f"Tube {tube}") for tube in sorted(tubes, key=lambda t: t.zfill(20)))],
        "date": [("", "Every date"), *((date, date) for date in sorted(dates))],
    }


def _grouped(photos: Iterable[Photo], key: Callable[[Photo], str]) -> list[list[Photo]]:
    groups = defaultdict(list)
    for photo in photos:
        groups[key(photo)].append(photo)
    return [groups[name] for name in sorted(groups)]
