"""The frames of a folder, a video, a multi-page TIFF or a NIfTI volume, read one at a time."""

import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import av
import nibabel
import numpy as np
from nibabel.filebasedimages import ImageFileError
from numpy.typing import NDArray

from milcam.errors import InputError
from milcam.io.images import Mask, Pixels, as_rgb, image_shape, page_count, read_mask, read_pages
from milcam.sheets.file_names import frame_files, is_image_name

MOST_FRAMES = 20_000
MOST_VOXELS = 2_000_000_000  # a volume is held in memory whole
CLIPPED_PERCENT = 0.5  # of deep levels, at each end: air and metal must not flatten the tissue between them
SAMPLED_LEVELS = 4096  # of each frame


class Frames:
    """A volume is sliced along its last axis; y runs along the first and x along the second."""

    def __init__(self, source: Path) -> None:
        self.source = source
        self.files = frame_files(source) if source.is_dir() else []
        self.is_volume = source.name.lower().endswith((".nii", ".nii.gz"))
        self.count, self.height, self.width = self._size()
        if self.count > MOST_FRAMES:
            raise InputError(f"{source}: more than {MOST_FRAMES:,} frames. Cut it into parts.")

    @cached_property
    def stems(self) -> list[str]:
        stems = [path.stem for path in self.files] or [f"frame_{index:05}" for index in range(self.count)]
        is_unique = len({stem.casefold() for stem in stems}) == len(stems)
        return stems if is_unique else [path.name for path in self.files]

    @cached_property
    def window(self) -> tuple[float, float]:
        """Black and white for 16-bit and float frames. One pair serves the whole sequence."""
        if next(self._levels()).ndim == 3:
            return 0.0, 255.0
        step = max(1, math.isqrt(self.height * self.width // SAMPLED_LEVELS))
        sample = np.concatenate([levels[::step, ::step].flatten() for levels in self._levels()]).astype(np.float32)
        finite = np.append(sample[np.isfinite(sample)], [0.0] * (not np.isfinite(sample).any()))
        black, white = np.percentile(finite, [CLIPPED_PERCENT, 100 - CLIPPED_PERCENT])
        return float(black), float(white if white > black else max(finite.max(), black + 1))

    def pictures(self) -> Iterator[Pixels]:
        return (levels if levels.ndim == 3 else as_rgb(levels, *self.window) for levels in self._levels())

    def masks(self) -> Iterator[Mask]:
        """The object is all that is above 0, or, in JPEG frames, bright."""
        for index, levels in enumerate(self._levels()):
            if self.files and self.files[index].suffix.lower() in (".jpg", ".jpeg"):
                yield read_mask(self.files[index], levels.shape)
            else:
                yield (levels.max(axis=2) if levels.ndim == 3 else levels) > 0

    def write_volume(self, masks: NDArray[np.uint8], path: Path) -> None:
        """Height x width x frames, in this volume's own space."""
        source = self._volume()
        volume = type(source)(masks.reshape(source.shape), source.affine, source.header, dtype=np.uint8)
        volume.header["cal_min"], volume.header["cal_max"] = 0, 1
        volume.to_filename(path)

    def _size(self) -> tuple[int, int, int]:
        if self.source.is_dir():
            if not self.files:
                raise InputError(f"{self.source}: no images in this folder. Name the folder that holds the frames.")
            return len(self.files), *image_shape(self.files[0])
        if is_image_name(self.source.name):
            return page_count(self.source), *image_shape(self.source)
        with self._readable():
            if self.is_volume:
                volume = self._volume()
                if (
                    math.prod(volume.shape[3:]) > 1
                    or len(volume.shape) < 3
                    or volume.get_data_dtype().kind not in "iuf"
                ):
                    raise InputError(f"{self.source}: its shape is {volume.shape}. Give one 3-D volume of numbers.")
                if math.prod(volume.shape) > MOST_VOXELS:
                    raise InputError(f"{self.source}: more than {MOST_VOXELS:,} voxels. Crop or shrink it.")
                return volume.shape[2], *volume.shape[:2]
            with self.source.open("rb") as stream, av.open(stream, "r") as video:
                count = sum(packet.size > 0 and not packet.is_discard for packet in video.demux(video=0))
            height, width = next(self._video_frames()).shape[:2]
            return count, height, width

    def _levels(self) -> Iterator[NDArray[Any]]:
        read = 0
        with self._readable():
            for read, levels in enumerate(self._unchecked_levels(), start=1):
                if levels.shape[:2] != (self.height, self.width):
                    raise InputError(
                        f"{self.source}: frame {self.stems[read - 1]} is {levels.shape[1]}x{levels.shape[0]}, "
                        f"but the first is {self.width}x{self.height}. Give all frames one size."
                    )
                yield levels
        if read != self.count:
            raise InputError(f"{self.source}: only {read} of its {self.count} frames can be read. Export it again.")

    def _unchecked_levels(self) -> Iterator[NDArray[Any]]:
        if self.files:
            return (next(read_pages(path)) for path in self.files)
        if self.is_volume:
            return iter(np.moveaxis(np.asarray(self._volume().dataobj).reshape(self.height, self.width, -1), 2, 0))
        return read_pages(self.source) if is_image_name(self.source.name) else self._video_frames()

    def _video_frames(self) -> Iterator[Pixels]:
        with self.source.open("rb") as stream, av.open(stream, "r") as video:
            for frame in video.decode(video=0):
                yield np.ascontiguousarray(np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90), np.uint8)

    def _volume(self) -> Any:
        return nibabel.load(self.source)

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except (av.FFmpegError, ImageFileError, OSError, EOFError, IndexError, StopIteration, zlib.error) as error:
            raise InputError(
                f"{self.source}: cannot be read ({error}). Give a folder of images, a video, a TIFF or a NIfTI file."
            ) from None
