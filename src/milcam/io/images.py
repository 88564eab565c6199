"""The one image reader: any common file becomes 8-bit RGB, in the orientation that a viewer shows."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, ImageSequence

from milcam.errors import InputError

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float32]

MOST_PIXELS = 400_000_000
Image.MAX_IMAGE_PIXELS = None  # the limit above replaces Pillow's, which is below a large scan


def read_image(path: Path) -> Pixels:
    with _opened(path) as picture:
        levels = _levels(picture)
    return levels if levels.ndim == 3 else as_rgb(levels, *_full_range(levels))


def read_pages(path: Path) -> Iterator[NDArray[Any]]:
    """Each page of a file: 8-bit RGB, or, if it is deeper, one channel of its own levels."""
    with _opened(path) as picture:
        for page in ImageSequence.Iterator(picture):
            yield _levels(page.copy())


def page_count(path: Path) -> int:
    with _opened(path) as picture:
        return int(getattr(picture, "n_frames", 1))


def as_rgb(levels: NDArray[Any], black: float, white: float) -> Pixels:
    scaled = (np.nan_to_num(levels.astype(np.float32), nan=black) - black) * (255 / (white - black))
    return np.repeat(np.rint(scaled.clip(0, 255)).astype(np.uint8)[..., None], 3, axis=2)


def read_mask(path: Path, shape: tuple[int, ...]) -> Mask:
    """Root is what is bright and opaque, or, over a clear background, all that is painted."""
    with _opened(path) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith(("I", "F")) or picture.mode == "L":
            level = np.asarray(picture)
        else:
            rgba = np.asarray(picture.convert("RGBA"))
            level, alpha = np.maximum(np.maximum(rgba[..., 0], rgba[..., 1]), rgba[..., 2]), rgba[..., 3]
            if alpha.min() == 0:
                level = alpha
    if level.shape != shape[:2]:
        raise InputError(
            f"{path}: the mask is {level.shape[1]}x{level.shape[0]} but its image is {shape[1]}x{shape[0]}. "
            "Save it at the image's size."
        )
    mask: Mask = level > level.max() / 2
    return mask


def read_visible(exclusion: Path | None, shape: tuple[int, ...]) -> Mask:
    """All but the tape and margins, which are white in an exclusion mask."""
    return ~read_mask(exclusion, shape) if exclusion else np.broadcast_to(True, shape[:2])


def image_shape(path: Path) -> tuple[int, int]:
    """Height and width, from the header alone."""
    with _opened(path) as picture:
        # Pillow reports a TIFF's size already turned.
        turned = picture.format != "TIFF" and picture.getexif().get(0x0112) in (5, 6, 7, 8)
        return (picture.width, picture.height) if turned else (picture.height, picture.width)


def encode_png(pixels: NDArray[Any]) -> bytes:
    """A boolean mask becomes white on black."""
    levels = pixels.astype(np.uint8) * np.uint8(255) if pixels.dtype == bool else pixels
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


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise InputError(f"{path}: over {MOST_PIXELS // 10**6} megapixels. Cut it into parts.")
            yield picture
    except (OSError, ValueError, SyntaxError, EOFError, struct.error) as error:
        raise InputError(f"{path}: not a readable image ({error}). Replace the file, or leave it out.") from None


def _levels(picture: Image.Image) -> NDArray[Any]:
    ImageOps.exif_transpose(picture, in_place=True)
    is_ready = picture.mode == "RGB" or picture.mode.startswith(("I", "F"))
    return np.asarray(picture if is_ready else picture.convert("RGB"))


def _full_range(levels: NDArray[Any]) -> tuple[float, float]:
    finite = np.nan_to_num(levels, posinf=0, neginf=0)
    brightest = float(finite.max())
    white = 65535.0 if levels.dtype.kind != "f" else 1.0 if brightest <= 1 else 255.0
    return min(0.0, float(finite.min())), max(white, brightest)
