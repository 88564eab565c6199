"""The one image reader: any common file becomes 8-bit RGB, in the orientation that a viewer shows."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from milcam.errors import InputError
from milcam.io.decoding import only_page, open_pages
from milcam.io.depth import full_range
from milcam.io.marking import marked
from milcam.io.page import Page

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float32]

ROWS_AT_ONCE = 256  # a deep scan is never held in floats whole


def read_image(path: Path | str) -> Pixels:
    page = only_page(Path(path))
    return as_rgb(page, None if page.levels.dtype == np.uint8 else full_range(page, Path(path)))


def page_count(path: Path) -> int:
    """From the headers alone. Thumbnails, previews and the lower levels of a pyramid do not count."""
    with open_pages(path) as pages:
        return len(pages)


def image_shape(path: Path) -> tuple[int, int]:
    """Height and width, from the header alone."""
    with open_pages(path) as pages:
        return pages.shape()


def as_rgb(page: Page, window: tuple[float, float] | None) -> Pixels:
    """`window` holds the levels of black and white. An 8-bit page needs none."""
    levels = page.levels
    if window:
        black, white = window
        levels = np.empty(page.colours.shape, np.uint8)
        for top in range(0, len(levels), ROWS_AT_ONCE):
            rows = np.nan_to_num(page.colours[top : top + ROWS_AT_ONCE].astype(np.float32), nan=black)
            levels[top : top + ROWS_AT_ONCE] = np.rint((rows.clip(black, white) - black) * (255 / (white - black)))
    if levels.shape[2] == 3:
        return np.ascontiguousarray(levels)
    if levels.shape[2] == 4:
        return np.asarray(cv2.cvtColor(levels, cv2.COLOR_RGBA2RGB))
    return np.asarray(cv2.cvtColor(levels[..., 0], cv2.COLOR_GRAY2RGB))


def read_mask(path: Path, shape: tuple[int, ...]) -> Mask:
    page = only_page(path)
    height, width = page.levels.shape[:2]
    if (height, width) != shape[:2]:
        raise InputError(
            f"{path}: the mask is {width}x{height} but its image is {shape[1]}x{shape[0]}. Save it at the image's size."
        )
    return marked(page)


def read_visible(exclusion: Path | None, shape: tuple[int, ...]) -> Mask:
    """All but the tape and margins, which are white in an exclusion mask."""
    return ~read_mask(exclusion, shape) if exclusion else np.broadcast_to(True, shape[:2])


def encode_png(pixels: NDArray[Any]) -> bytes:
    """A boolean mask becomes white on black."""
    levels = np.multiply(pixels, 255, dtype=np.uint8) if pixels.dtype == bool else pixels
    return cv2.imencode(".png", levels[..., ::-1] if levels.ndim == 3 else levels)[1].tobytes()


def decode_png(content: bytes) -> Pixels:
    return np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED))


def scaled_shape(shape: tuple[int, ...], scale: float) -> tuple[int, int]:
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def resize(pixels: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    if pixels.shape[:2] == shape[:2]:
        return pixels
    method = cv2.INTER_AREA if shape[0] < pixels.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(pixels, (shape[1], shape[0]), interpolation=method)


def rescale(pixels: NDArray[Any], scale: float) -> NDArray[Any]:
    return resize(pixels, scaled_shape(pixels.shape, scale))
