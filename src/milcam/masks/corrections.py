"""A user's corrections, as RootPainter stores annotations: red is root, green is soil, and clear says nothing."""

import struct
import zlib
from pathlib import Path
from typing import NamedTuple

import cv2
import imagecodecs
import numpy as np

from milcam.errors import InputError
from milcam.io.files import written
from milcam.io.images import Mask, decode_png

OPACITY = 180  # RootPainter's
LEAST_LEAD = 64  # of red over green or the reverse, so that a black, grey or white background says nothing


class Correction(NamedTuple):
    root: Mask
    soil: Mask

    def applied_to(self, mask: Mask) -> Mask:
        return (mask | self.root) & ~self.soil


def read_correction(path: Path | None, shape: tuple[int, ...]) -> Correction:
    """With no file, nothing is corrected."""
    if path is None:
        return Correction(np.zeros(shape[:2], bool), np.zeros(shape[:2], bool))
    pixels = decode_png(path.read_bytes() or b"\0")
    if pixels.ndim != 3 or pixels.dtype != np.uint8:
        raise InputError(f"{path}: not a colour PNG of 8 bits. Paint roots red and soil green, over a clear ground.")
    if pixels.shape[:2] != shape[:2]:
        raise InputError(
            f"{path}: the correction is {pixels.shape[1]}x{pixels.shape[0]} but its image is {shape[1]}x{shape[0]}. "
            "Save it at the image's size."
        )
    blue, green, red, *opacity = cv2.split(pixels)
    root, soil = (cv2.subtract(own, cv2.max(other, blue)) >= LEAST_LEAD for own, other in ((red, green), (green, red)))
    painted = opacity[0] > 0 if opacity else True
    return Correction(root & painted, soil & painted)


def write_correction(path: Path, correction: Correction) -> None:
    """The page waits for this after every stroke, and the libraries' PNG writers take four times as long."""
    height, width = correction.root.shape
    rows = np.zeros((height, 1 + 4 * width), np.uint8)  # each starts with its filter: none
    for mask, colour in zip(correction, ((255, 0, 0, OPACITY), (0, 255, 0, OPACITY)), strict=True):
        rows[:, 1:].reshape(height, width, 4)[np.divmod(np.flatnonzero(mask), width)] = colour
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)  # 8-bit RGBA
    chunks = b"IHDR" + header, b"IDAT" + imagecodecs.zlibng_encode(rows, level=1), b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    with written(path) as partial:
        partial.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def corrected(mask: Mask, path: Path | None) -> Mask:
    return read_correction(path, mask.shape).applied_to(mask) if path else mask
