"""One picture of a file, in the file's own levels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Levels = NDArray[Any]

DEPTHS = (8, 10, 12, 14, 16, 24, 32, 64)
OVERSHOOT = 1.25  # of floats, after sharpening or resampling


class Page(NamedTuple):
    levels: Levels  # height x width x channels: grey or RGB, and then perhaps alpha
    white: int | None = None  # where the file states it
    is_lossy: bool = False

    @property
    def colours(self) -> Levels:
        return self.levels[..., : 3 if self.levels.shape[2] >= 3 else 1]

    @property
    def alpha(self) -> Levels | None:
        return self.levels[..., -1] if self.levels.shape[2] in (2, 4) else None


def is_turned(orientation: int) -> bool:
    return orientation in (5, 6, 7, 8)


def upright(levels: Levels, orientation: int) -> Levels:
    """As a viewer shows a picture with this TIFF or EXIF orientation."""
    turned = levels.swapaxes(0, 1) if is_turned(orientation) else levels
    return turned[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def finite(levels: Levels) -> Levels:
    return np.nan_to_num(levels, posinf=0, neginf=0) if levels.dtype.kind == "f" else levels


def least_white(levels: Levels) -> float:
    """The top of the least depth that holds these levels. Floats may also run from 0 to 1."""
    brightest, whites = finite(levels).max().item(), [2**bits - 1 for bits in DEPTHS]
    if levels.dtype.kind == "f":
        return float(max(brightest, next((top for top in (1, *whites) if brightest <= top * OVERSHOOT), 0)))
    return int(min(np.iinfo(levels.dtype).max, next(top for top in whites if brightest <= top)))
