"""TIFF files: any depth, layout and compression, and the stacks of ImageJ and OME."""

import math
import re
import struct
from typing import Any, BinaryIO

import numpy as np
from PIL import Image
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile

from milcam.io.page import Levels, Page, is_turned, least_white, upright

JPEG = (COMPRESSION.JPEG, COMPRESSION.OJPEG)
COLOUR_SPACES = {PHOTOMETRIC.SEPARATED: "CMYK", PHOTOMETRIC.YCBCR: "YCbCr", PHOTOMETRIC.CIELAB: "LAB"}


class TiffPages:
    def __init__(self, stream: BinaryIO) -> None:
        # An OME file may name others, which hold the other images of its folder.
        self._tiff = TiffFile(stream, _multifile=False)
        largest = max((series.keyframe for series in self._tiff.series), key=_area)
        self._pages = [
            (series, planes)
            for series in self._tiff.series
            if not _is_preview(series.keyframe, largest)
            for planes in _planes_by_page(series)
        ]
        self._require_whole()

    def __len__(self) -> int:
        return len(self._pages)

    def stored_pixels(self) -> int:
        return max(_area(series.keyframe) for series, _ in self._pages)

    def shape(self) -> tuple[int, int]:
        key = self._pages[0][0].keyframe
        return (key.imagewidth, key.imagelength) if is_turned(_orientation(key)) else (key.imagelength, key.imagewidth)

    def read(self, index: int) -> Page:
        series, planes = self._pages[index]
        key, channels = series.keyframe, [self._plane(series, plane) for plane in planes]
        levels = np.concatenate(channels, axis=2) if channels[1:] else channels[0]
        levels, white = (levels, _stated_white(key)) if channels[1:] else _as_grey_or_rgb(levels, key)
        return Page(upright(levels, _orientation(key)), white, key.compression in JPEG)

    def close(self) -> None:
        self._tiff.close()

    def _plane(self, series: Any, index: int) -> Levels:
        key = series.keyframe
        if key.dtype is None or not key.size:
            raise ValueError("its header describes no pixels")
        if series.is_truncated:  # one directory, with all planes end to end behind it
            offset = key.dataoffsets[0] + index * key.nbytes
            levels = self._tiff.filehandle.read_array(self._tiff.byteorder + key.dtype.char, key.size, offset)
        else:
            plane = series[index]
            if max(map(sum, zip(plane.dataoffsets, plane.databytecounts, strict=False))) > self._tiff.filehandle.size:
                raise ValueError("it is cut short")
            levels = plane.asarray(maxworkers=1)
        # Samples are stored either plane after plane or pixel after pixel.
        planar, _, height, width, _ = key.shaped
        return np.moveaxis(levels.reshape(planar, height, width, -1), 0, 2).reshape(height, width, -1)

    def _require_whole(self) -> None:
        """tifffile makes do with the planes that it finds."""
        handle, stored = self._tiff.filehandle, sum(len(planes) for _, planes in self._pages)
        handle.seek(self._tiff.pages.next_page_offset or 0)
        (following,) = struct.unpack(self._tiff.tiff.offsetformat, handle.read(self._tiff.tiff.offsetsize))
        if following >= handle.size or (self._tiff.imagej_metadata or {}).get("images", 1) > stored:
            raise ValueError("it is cut short")


def _area(key: Any) -> int:
    return int(key.imagelength * key.imagewidth)


def _orientation(key: Any) -> int:
    return int(key.tags.valueof("Orientation", 1))


def _is_preview(key: Any, largest: Any) -> bool:
    """Marked as one, or a small copy in the same proportions."""
    share = key.imagewidth / largest.imagewidth
    is_small_copy = share <= 0.51 and abs(key.imagelength - share * largest.imagelength) <= 2
    return key is not largest and bool(key.is_reduced or key.is_mask or is_small_copy)


def _planes_by_page(series: Any) -> list[list[int]]:
    """A page is one plane, or three that are stored as separate channels."""
    key, axes = series.keyframe, {}
    for position, (axis, size) in enumerate(zip(series.axes, series.shape, strict=True)):
        if size > 1 and math.prod(series.shape[position:]) > key.size:
            axes[axis * (1 + (axis in axes))] = size
    channels = axes.get("C", 1)
    if channels not in (1, 3) or (channels > 1 and key.samplesperpixel > 1):
        raise ValueError(f"it holds {channels} channels; save one of them, or their merge as RGB")
    if len(axes.keys() - {"C"}) > 1 or key.imagedepth > 1:
        raise ValueError(f"its axes are {series.axes}, {series.shape}; save one plain stack")
    planes = np.arange(math.prod(axes.values())).reshape(list(axes.values()))
    pages = (np.moveaxis(planes, list(axes).index("C"), -1) if channels > 1 else planes).reshape(-1, channels).tolist()
    return [page for page in pages if series.kind != "ome" or all(series[plane] is not None for plane in page)]


def _stated_white(key: Any) -> int | None:
    """A tag that only repeats the container's size says nothing about the camera."""
    bits = int(np.max(key.bitspersample))
    if bits not in (8, 16, 32, 64):
        return int(2**bits - 1)
    significant = re.search(r'SignificantBits="(\d\d?)"', key.description)
    stated = 2 ** int(significant[1]) - 1 if significant else int(np.max(key.tags.valueof("MaxSampleValue", 0)))
    is_depth = 255 <= stated < 2**bits - 1 and stated.bit_count() == stated.bit_length()
    return stated if is_depth else None


def _as_grey_or_rgb(levels: Levels, key: Any) -> tuple[Levels, int | None]:
    if key.photometric == PHOTOMETRIC.PALETTE:
        palette = key.colormap.T
        return (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)[levels[..., 0].astype(np.intp)], None
    white = _stated_white(key)
    if levels.dtype == bool:
        levels = levels.astype(np.uint8)
    if key.photometric == PHOTOMETRIC.MINISWHITE and "PhotometricInterpretation" in key.tags:
        grey = levels[..., :1]
        black = white or (255 if levels.dtype == np.uint8 else least_white(grey))
        levels = np.concatenate([(black - grey).astype(grey.dtype), levels[..., 1:]], axis=2)
    elif (mode := COLOUR_SPACES.get(key.photometric)) and not (mode == "YCbCr" and key.compression in JPEG):
        stored = (levels[..., : Image.getmodebands(mode)] >> 8 * (levels.itemsize - 1)).astype(np.uint8)
        return np.asarray(Image.frombytes(mode, levels.shape[1::-1], stored.tobytes()).convert("RGB")), None
    elif key.photometric not in (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR):
        raise ValueError("its colours are neither grey nor RGB; develop it to RGB")
    if white and white < 255:
        return (levels * (255 / white)).round().astype(np.uint8), None
    return levels[..., :4], white
