"""Which level is white in a picture of more than 8 bits. Cameras fill 10, 12 or 14 of 16, and seldom say so."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from milcam.errors import InputError
from milcam.io.decoding import open_pages
from milcam.io.page import Page, finite, least_white

TWELVE_BITS, SIXTEEN_BITS = 4095, 65535
WIDENINGS = (257, 256, 64, 16)  # what converters multiply 8-bit levels by
NEIGHBOURS = 12


def full_range(page: Page, path: Path) -> tuple[float, float]:
    """Black and white. A dark picture looks like a shallower one, so its folder's like pictures have a say."""
    colours = finite(page.colours)
    white, is_certain = _own_white(page)
    if not is_certain:
        folder = path.parent.absolute()
        deepest = _folder_white(folder, folder.stat().st_mtime_ns, path.suffix, colours.shape, colours.dtype.kind)
        # A well exposed 12-bit picture among 16-bit ones comes from another camera.
        if not (deepest == SIXTEEN_BITS and white == TWELVE_BITS and colours.max() > white / 2):
            white = max(white, deepest)
    return min(0.0, float(colours.min())), white


def _own_white(page: Page) -> tuple[float, bool]:
    """The least depth that holds the picture, and whether the file proves it."""
    colours = finite(page.colours)
    brightest, white = float(colours.max()), least_white(colours)
    if page.white and brightest <= page.white:
        return page.white, True
    if colours.dtype.kind == "f":
        return white, white < 255
    for factor in WIDENINGS:
        if 0 < brightest <= 255 * factor and not any((part % factor).any() for part in (colours[::64], colours)):
            return 255 * factor, True
    is_saturated = brightest == white >= TWELVE_BITS
    return white, is_saturated or white >= SIXTEEN_BITS


@lru_cache(64)
def _folder_white(folder: Path, changed: int, suffix: str, shape: tuple[int, ...], kind: str) -> float:
    names: list[str] = []
    with suppress(OSError):
        names = sorted(name for name in os.listdir(folder) if name.endswith(suffix) and name[0] != ".")
    whites = [0.0]
    for name in names[:: -(-len(names) // NEIGHBOURS) or 1]:
        with suppress(InputError), open_pages(folder / name) as pages:
            page = pages.read(0) if pages.shape() == shape[:2] else None
            if page and (page.colours.shape, page.levels.dtype.kind) == (shape, kind):
                whites.append(_own_white(page)[0])
    return max(whites)
