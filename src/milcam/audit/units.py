"""What can be drawn: a season's images, or the parts of large ones, with the model's length of each."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from milcam.errors import InputError
from milcam.io.boxes import Box
from milcam.io.files import read_json, write_json

UNITS = Path("results", "stages", "predict", "audit_units.json")
TRACED = UNITS.with_name("audit_traced.json")  # for the page: a column's name, and the traced lengths in it by image


class Unit(NamedTuple):
    image: str  # as the tables give it
    name: str  # of its mask
    path: str
    file_size: int  # tells it from another image of the same name
    exclude: str | None
    box: Box  # all of a small image
    length_px: float  # the model's own: corrections may follow the sample, and would bias the estimate
    pixel_size: tuple[float, float] | None
    group: tuple[str, ...]

    @property
    def key(self) -> str:
        return f"{self.name}/{self.file_size}/{'_'.join(map(str, self.box))}"

    @property
    def mm_per_px(self) -> float:
        return math.sqrt(math.prod(self.pixel_size)) if self.pixel_size else math.nan


def save_units(units: Sequence[Unit], path: Path) -> None:
    write_json(path, units)


def load_units(path: Path = UNITS) -> list[Unit]:
    if not path.exists():
        raise InputError("An audit draws from a measured season. Run `milcam run predict` first.")
    return TypeAdapter(list[Unit]).validate_python(read_json(path))
