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
from milcam.io.decoding import only_page, open_pages
from milcam.io.images import Mask, Pixels, as_rgb, image_shape, page_count
from milcam.io.marking import NEARLY_BLACK, marked
from milcam.io.page import Page
from milcam.io.video import frame_count, video_pages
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
        """Black and white for a volume and for deep frames. One pair serves the whole sequence."""
        step = max(1, math.isqrt(self.height * self.width // SAMPLED_LEVELS))
        samples = [page.colours[::step, ::step].flatten() for page in self._pages() if self._is_stretched(page)]
        sample = np.concatenate(samples).astype(np.float32)
        finite = np.append(sample[np.isfinite(sample)], [0.0] * (not np.isfinite(sample).any()))
        black, white = np.percentile(finite, [CLIPPED_PERCENT, 100 - CLIPPED_PERCENT])
        return float(black), float(white if white > black else max(finite.max(), black + 1))

    def pictures(self) -> Iterator[Pixels]:
        return (as_rgb(page, self.window if self._is_stretched(page) else None) for page in self._pages())

    def masks(self) -> Iterator[Mask]:
        for page in self._pages():
            # In a compressed video, even a blank frame holds noise.
            is_noisy = page.is_lossy and not self.files
            yield marked(page._replace(levels=page.levels * (page.levels > NEARLY_BLACK)) if is_noisy else page)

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
            height, width = next(video_pages(self.source)).levels.shape[:2]
            return frame_count(self.source), height, width

    def _is_stretched(self, page: Page) -> bool:
        return self.is_volume or page.levels.dtype != np.uint8

    def _pages(self) -> Iterator[Page]:
        read = 0
        with self._readable():
            for read, page in enumerate(self._unchecked_pages(), start=1):
                height, width = page.levels.shape[:2]
                if (height, width) != (self.height, self.width):
                    raise InputError(
                        f"{self.source}: frame {self.stems[read - 1]} is {width}x{height}, "
                        f"but the first is {self.width}x{self.height}. Give all frames one size."
                    )
                yield page
        if read != self.count:
            raise InputError(f"{self.source}: only {read} of its {self.count} frames can be read. Export it again.")

    def _unchecked_pages(self) -> Iterator[Page]:
        if self.is_volume:
            yield from map(Page, self._slices)
        elif self.files:
            yield from map(only_page, self.files)
        elif is_image_name(self.source.name):
            with open_pages(self.source) as pages:
                yield from map(pages.read, range(len(pages)))
        else:
            yield from video_pages(self.source)

    @cached_property
    def _slices(self) -> NDArray[Any]:
        return np.moveaxis(np.asarray(self._volume().dataobj).reshape(self.height, self.width, -1), 2, 0)[..., None]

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
