"""A user's corrections, as RootPainter stores annotations: red is root, green is soil, and clear says nothing."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from imagecodecs import PNG, png_encode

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
    pixels = np.zeros((*correction.root.shape, 4), np.uint8)
    for mask, colour in zip(correction, ((255, 0, 0, OPACITY), (0, 255, 0, OPACITY)), strict=True):
        pixels.reshape(-1, 4)[np.flatnonzero(mask)] = colour
    with written(path) as partial:  # the page waits for this after every stroke
        partial.write_bytes(png_encode(pixels, level=1, strategy=PNG.STRATEGY.RLE, filter=PNG.FILTER.NONE))


def corrected(mask: Mask, path: Path | None) -> Mask:
    return read_correction(path, mask.shape).applied_to(mask) if path else mask
