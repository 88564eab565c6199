"""Photographs and masks as the browser gets them."""

import io
import math
import threading
import zlib
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from cachetools import LRUCache, cached
from PIL import Image

from milcam.errors import InputError
from milcam.io.boxes import Box
from milcam.io.images import Mask, Pixels, image_shape, read_image, rescale, scaled_shape

Stamp = tuple[int, int, int] | None

GRID_SIDE = 700
MOST_PIXELS, LONGEST_SIDE = 40_000_000, 16_000  # what browsers can draw
KEPT_BYTES = 400_000_000
CLEAR, FOUND, ADDED, REMOVED, SOIL = (
    (0,) * 4,
    (0, 229, 255, 110),
    (255, 64, 200, 130),
    (255, 170, 0, 70),
    (255, 170, 0, 36),
)
PALETTE = bytes(level for colour in (CLEAR, SOIL, REMOVED, FOUND, ADDED) for level in colour)


def stamp_of(path: Path | None) -> Stamp:
    """Changes whenever the file is replaced."""
    try:
        return (status.st_ino, status.st_size, status.st_mtime_ns) if path and (status := path.stat()) else None
    except FileNotFoundError:
        return None


def shape_of(path: Path) -> tuple[int, int]:
    """An unreadable image still gets its place in the grid, which then says why it is empty."""
    return _shape(path, stamp_of(path))


def pixels_of(path: Path) -> Pixels:
    return _pixels(path, stamp_of(path))


def shown_scale(shape: tuple[int, ...], is_full: bool) -> float:
    most = min(LONGEST_SIDE / max(shape[:2]), math.sqrt(MOST_PIXELS / math.prod(shape[:2])))
    return min(1.0, most if is_full else GRID_SIDE / max(shape[:2]))


def photograph(path: Path, box: Box | None, is_full: bool) -> bytes:
    return as_jpeg(pixels_of(path)[box.slices] if box else pixels_of(path), is_full)


def as_jpeg(pixels: Pixels, is_full: bool) -> bytes:
    if (step := min(int(1 / shown_scale(pixels.shape, is_full)), *pixels.shape[:2])) > 1:  # a whole one is much quicker
        pixels = np.asarray(cv2.resize(pixels, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA))
    shown = cv2.cvtColor(rescale(pixels, shown_scale(pixels.shape, is_full)), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", shown, [cv2.IMWRITE_JPEG_QUALITY, 93])[1].tobytes()


def as_overlay(mask: Mask, is_full: bool, root: Mask | None = None, soil: Mask | None = None) -> bytes:
    """A translucent PNG. Where it is shrunk the highest code wins, so that a thin root stays whole."""
    codes = mask.astype(np.uint8) * np.uint8(3)
    if root is not None and soil is not None:
        np.copyto(codes, mask + np.uint8(1), where=soil)
        np.copyto(codes, 4, where=root)
    if (scale := shown_scale(codes.shape, is_full)) < 1:
        widened = cv2.dilate(codes, np.ones((math.ceil(1 / scale),) * 2, np.uint8))
        size = scaled_shape(codes.shape, scale)[::-1]
        codes = np.asarray(cv2.resize(widened, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
    picture, stream = Image.fromarray(codes), io.BytesIO()
    picture.putpalette(PALETTE, "RGBA")
    picture.save(stream, "png", compress_level=1, compress_type=zlib.Z_RLE, bits=8)
    return stream.getvalue()


@lru_cache(100_000)
def _shape(path: Path, stamp: Stamp) -> tuple[int, int]:
    try:
        return image_shape(path)
    except InputError:
        return 1, 1


@cached(LRUCache(KEPT_BYTES, lambda pixels: pixels.nbytes), condition=threading.Condition())
def _pixels(path: Path, stamp: Stamp) -> Pixels:
    return read_image(path)
