"""Opening an image file of any common format as its pages."""

import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO, Protocol

import cv2
import imagecodecs
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from milcam.errors import InputError
from milcam.io.page import Page, is_turned, upright

MOST_PIXELS = 400_000_000
Image.MAX_IMAGE_PIXELS = None  # the limit above replaces Pillow's, which is below a large scan
TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
JPEG_SCAN, JPEG_END = b"\xff\xda", b"\xff\xd9"
# Decoders meet damage with nearly any error.
DAMAGE = (OSError, ValueError, SyntaxError, EOFError, LookupError, TypeError, ArithmeticError, RuntimeError)


class Pages(Protocol):
    """Thumbnails, previews and the lower levels of a pyramid are not pages."""

    def __len__(self) -> int: ...
    def stored_pixels(self) -> int: ...
    def shape(self) -> tuple[int, int]: ...
    def read(self, index: int) -> Page: ...
    def close(self) -> None: ...


@contextmanager
def open_pages(path: Path) -> Iterator[Pages]:
    try:
        with open(path, "rb") as stream, closing(_pages_of(stream)) as pages:
            if pages.stored_pixels() > MOST_PIXELS:
                raise InputError(f"{path}: over {MOST_PIXELS // 10**6} megapixels. Cut it into parts.")
            yield pages
    except (*DAMAGE, struct.error) as error:
        cause = "unknown format" if isinstance(error, UnidentifiedImageError) else error
        raise InputError(f"{path}: not a readable image ({cause}). Replace the file, or leave it out.") from None


def only_page(path: Path) -> Page:
    with open_pages(path) as pages:
        if len(pages) > 1:
            raise InputError(f"{path}: holds {len(pages)} pages. Save each as an image of its own.")
        return pages.read(0)


def _pages_of(stream: BinaryIO) -> Pages:
    mark = stream.read(4)
    stream.seek(0)
    if mark not in TIFF_MARKS:
        return _PillowPages(stream)
    from milcam.io.tiff import TiffPages  # slow to import

    return TiffPages(stream)


class _PillowPages:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._picture = stream, Image.open(stream)
        # Pillow keeps only the high byte of a 16-bit colour.
        self._is_deep = self._picture.format == "PNG" and ";16" in str(self._picture.tile[0].args)

    def __len__(self) -> int:
        return 1 if self._picture.format == "MPO" else int(getattr(self._picture, "n_frames", 1))

    def stored_pixels(self) -> int:
        return self._picture.width * self._picture.height

    def shape(self) -> tuple[int, int]:
        width, height = self._picture.size
        return (width, height) if is_turned(self._orientation()) else (height, width)

    def read(self, index: int) -> Page:
        if self._is_deep and len(self) == 1:
            return self._deep_page()
        if (self._picture.format, self._picture.mode) == ("JPEG", "RGB") and (page := self._whole_jpeg()):
            return page
        if index:
            self._picture.seek(index)
        picture = self._picture.copy() if len(self) > 1 else self._picture
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.has_transparency_data and picture.mode != "RGBA":
            picture = picture.convert("RGBA")
        elif picture.mode not in ("RGB", "RGBA", "L") and not picture.mode.startswith(("I", "F")):
            picture = picture.convert("L" if picture.mode == "1" else "RGB")
        return Page(np.atleast_3d(np.asarray(picture)), is_lossy=self._picture.format in ("JPEG", "MPO"))

    def close(self) -> None:
        self._picture.close()

    def _orientation(self) -> int:
        return int(self._picture.getexif().get(ExifTags.Base.Orientation, 1))

    def _whole_jpeg(self) -> Page | None:
        """In a third of Pillow's time and memory. This decoder would fill in a truncated file, which Pillow refuses."""
        self._stream.seek(0)
        content = self._stream.read()
        if content.rfind(JPEG_END) < content.rfind(JPEG_SCAN):
            return None
        return Page(upright(imagecodecs.jpeg8_decode(content, outcolorspace="RGB"), self._orientation()), is_lossy=True)

    def _deep_page(self) -> Page:
        orientation = self._orientation()
        self._stream.seek(0)
        levels = cv2.imdecode(np.frombuffer(self._stream.read(), np.uint8), cv2.IMREAD_UNCHANGED)
        if levels is None:
            raise ValueError("damaged PNG data")
        levels = levels[..., None] if levels.ndim == 2 else levels[..., [2, 1, 0, 3][: levels.shape[2]]]
        return Page(upright(levels, orientation))
