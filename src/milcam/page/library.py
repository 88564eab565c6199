"""The images that the page may show, each under a number that it keeps, and where their masks are."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from milcam.errors import InputError
from milcam.io.boxes import Box
from milcam.io.files import Record, read_table
from milcam.page.pictures import Stamp, shape_of, stamp_of
from milcam.settings.config import Settings
from milcam.sheets.reading import file_key
from milcam.study.corrections import with_corrections
from milcam.study.manifest import Sample
from milcam.study.samples import read_samples
from milcam.study.season import load_season
from milcam.turnover.series import with_masks

TRAINING_MASKS, PREDICTED_MASKS = Path("results", "masks"), Path("results", "predict", "masks")
FOLLOWED_MASKS = Path("results", "turnover", "masks")
TRAITS, ALIGNMENT = Path("results", "predict", "traits.tsv"), Path("results", "turnover", "alignment.tsv")
CANVAS_MATRIX = ("xx", "yx", "xy", "yy", "x", "y")


@dataclass(eq=False)
class Photo:
    number: int
    key: str
    sample: Sample  # as the season has it, or else the samples sheet
    details: dict[str, str] = field(default_factory=dict)
    row: str = ""  # its cell in the samples sheet
    masks: dict[Path, str] = field(default_factory=dict)  # its name in each folder of masks
    given_mask: Path | None = None  # the user's own, which `turnover` took in place of a model's

    @property
    def window(self) -> tuple[str, ...]:
        return tuple(self.details.get(column, "").casefold() for column in ("experiment", "tube", "window"))

    @cached_property
    def searched(self) -> str:
        return normalize("NFC", self.sample.image.lstrip("./")).casefold()


class Part(NamedTuple):
    photo: Photo
    box: Box | None = None  # None is the whole image

    @property
    def name(self) -> str:
        return "-".join(map(str, (self.photo.number, *self.box))) if self.box else str(self.photo.number)

    @property
    def place(self) -> Box:
        return self.box or Box(0, 0, *shape_of(self.photo.sample.path)[::-1])

    @property
    def shape(self) -> tuple[int, int]:
        return self.place.height, self.place.width


class Library:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._photos = settings, list[Photo]()
        self.by_key: dict[str, Photo] = {}
        self.listed: list[tuple[Photo, Sample]] = []  # the samples sheet
        self.season: list[Photo] = []
        self.version = 0
        self._windows: dict[tuple[str, ...], list[Photo]] = {}
        self._sheet_reading, self._season_stamp = -1, list[Stamp]([None, None])

    def refresh(self, sheet_reading: int) -> None:
        """`sheet_reading` changes when another program has saved the samples sheet."""
        settings = self._settings
        # A table is gone while its target writes it anew.
        season_stamp = [
            stamp_of(path) or old for path, old in zip((TRAITS, ALIGNMENT), self._season_stamp, strict=True)
        ]
        if (sheet_reading, season_stamp) == (self._sheet_reading, self._season_stamp):
            return
        if settings.samples and sheet_reading != self._sheet_reading:
            samples = with_corrections(read_samples(settings.samples), settings.corrections)
            self.listed = [(self._add(sample, TRAINING_MASKS), sample) for sample in samples]
        if settings.images in (None, settings.samples):
            for photo, sample in self.listed:
                photo.masks[PREDICTED_MASKS], photo.sample = sample.name, sample
        elif season_stamp != self._season_stamp:
            with suppress(*[InputError] if self.listed else []):  # the sheet's images can still be shown
                self.season = [self._add(sample, PREDICTED_MASKS) for sample in load_season(settings).samples]
        if ALIGNMENT.exists():
            self._note_followed()
        self._sheet_reading, self._season_stamp, self.version = sheet_reading, season_stamp, self.version + 1
        self._windows = defaultdict(list)
        for photo in sorted(self.everything(), key=lambda photo: photo.details.get("date", "")):
            if photo.details.get("date") and any(photo.window[1:]):
                self._windows[photo.window].append(photo)

    def everything(self) -> list[Photo]:
        return list(dict.fromkeys([*(photo for photo, _ in self.listed), *self.season]))

    def part(self, name: str) -> Part:
        number, *place = map(int, name.split("-"))
        photo = self._photos[number]
        if not place:
            return Part(photo)
        (x, y, width, height), (rows, columns) = place, shape_of(photo.sample.path)
        if not (x < x + width <= columns and y < y + height <= rows):
            raise LookupError(name)
        return Part(photo, Box(x, y, width, height))

    def visits(self, photo: Photo) -> list[Record]:
        """Its window's images by date, each with its place in their common frame if that is known."""
        places = _places(stamp_of(ALIGNMENT))
        return [
            {"name": Part(each).name, "date": each.details["date"], "matrix": places.get(each.sample.name)}
            for each in self._windows.get(photo.window, [])
        ]

    def find(self, sample: Sample, folder: Path) -> Photo:
        photo = self.by_key.get(file_key(sample.path))
        return photo if photo and folder in photo.masks else self._add(sample, folder)

    def _note_followed(self) -> None:
        season = [photo for photo in self.everything() if PREDICTED_MASKS in photo.masks]
        for photo in season:
            photo.masks[FOLLOWED_MASKS] = photo.sample.name
        if self._settings.masks and season:
            given = with_masks([photo.sample for photo in season], self._settings.masks)
            for photo, sample in zip(season, given, strict=True):
                photo.given_mask = sample.mask

    def _add(self, sample: Sample, folder: Path) -> Photo:
        key = file_key(sample.path)
        if key not in self.by_key:
            self.by_key[key] = Photo(len(self._photos), key, sample)
            self._photos.append(self.by_key[key])
        photo = self.by_key[key]
        photo.masks[folder] = sample.name
        photo.row = sample.image if folder == TRAINING_MASKS else photo.row
        photo.details |= {column: cell for column, cell in sample.details if cell}
        if folder == PREDICTED_MASKS or PREDICTED_MASKS not in photo.masks:
            photo.sample = sample
        return photo


def describe(part: Part, note: str) -> Record:
    details, box = part.photo.details, part.box
    places = [f"{column} {details[column]}" for column in ("tube", "window") if column in details]
    places += filter(None, [details.get("date"), box and f"at {box.x}, {box.y}"])
    return {
        "title": part.photo.sample.path.name,
        "place": " · ".join(places),
        "note": note,
        "size": part.place[2:],
    }


@lru_cache(1)
def _places(stamp: Stamp) -> dict[str, list[float]]:
    rows = read_table(ALIGNMENT) if stamp else []
    return {row["name"]: [float(row[column]) for column in CANVAS_MATRIX] for row in rows if row["x"]}
