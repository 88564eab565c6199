"""Gestures on a mask, saved at once as a correction file."""

import threading
import zlib
from abc import abstractmethod
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from cachetools import LRUCache
from pydantic import BaseModel, Field, JsonValue

from milcam.errors import InputError
from milcam.io.boxes import Box
from milcam.io.files import Record, written
from milcam.io.images import Mask
from milcam.masks.corrections import Correction, read_correction, write_correction
from milcam.masks.strokes import Stroke, add_root, brush, remove_piece
from milcam.page.images import ImageTask
from milcam.page.library import Part
from milcam.page.masks import mask_version
from milcam.page.pictures import KEPT_BYTES, Stamp, as_overlay, pixels_of, shown_scale, stamp_of
from milcam.page.study import OpenStudy, PhotoTask
from milcam.page.task import NothingThere, Saved

Coordinate = Annotated[float, Field(ge=-1e5, le=1e6)]
MOST_SLACK, LONGEST_DRAG = 16, 30_000  # pixels


class Gesture(BaseModel):
    tool: Literal["remove", "add", "root", "soil", "erase"]
    points: Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=1)]
    radius: Annotated[float, Field(gt=0, le=2000)]  # of the brush, or how far the pointer may have missed


class PaintTask(PhotoTask):
    def __init__(self, study: OpenStudy) -> None:
        super().__init__(study)
        self._kept = LRUCache[tuple[Path, Stamp], Correction](KEPT_BYTES, lambda own: 2 * own.root.nbytes)
        self._keeping = threading.Lock()

    @abstractmethod
    def file(self, item: Part) -> Path:
        """Of its correction."""

    @abstractmethod
    def base(self, item: Part) -> Mask:
        """The mask that the correction lies over."""

    def card(self, item: Part) -> Record:
        return super().card(item) | {"mask": f"{mask_version(item.photo)}-{self.answer(item)}"}

    def overlay(self, item: Part, is_full: bool) -> bytes:
        correction = self.correction(self.file(item), item.shape) if self.file(item).exists() else ()
        return as_overlay(self.base(item), is_full, *correction)

    def patch(self, item: Part, box: Box) -> bytes | None:
        if shown_scale(item.shape, is_full=True) < 1:
            return None
        root, soil = self.correction(self.file(item), item.shape)
        return as_overlay(self.base(item)[box.slices], True, root[box.slices], soil[box.slices])

    def correction(self, path: Path, shape: tuple[int, int]) -> Correction:
        """Decoding a scan's file would take most of the time that a stroke may take."""
        if not (stamp := stamp_of(path)):
            return read_correction(None, shape)
        with self._keeping:
            kept = self._kept.get((path, stamp))
        return kept or self._keep(path, stamp, read_correction(path, shape))

    def save(self, item: Part, seen: JsonValue, answer: object) -> Saved:
        if answer not in ("usable", "unusable"):
            return super().save(item, seen, answer)
        if not self.study.labels:
            raise InputError("this study has no samples sheet to note that in.")
        labelling, image = ImageTask(self.study), Part(item.photo)
        return labelling.save(image, labelling.answer(image), answer)

    def write(self, item: Part, answer: object) -> Saved:
        gesture, path = Gesture.model_validate(answer), self.file(item)
        root, soil = (mask.copy() for mask in self.correction(path, item.shape))
        stroke = self._stroke(item, gesture, Correction(root, soil))
        part, restore = stroke.box.slices, restorer(path)
        before = [np.packbits(mask[part]) for mask in (root, soil)]
        stroke.paint(root, soil)
        if gesture.tool == "erase":
            soil[part] &= ~stroke.soil
        if root.any() or soil.any():
            write_correction(path, Correction(root, soil))
            self._keep(path, stamp_of(path), Correction(root, soil))
        else:
            path.unlink(missing_ok=True)
        box = stroke.box

        def undo() -> None:
            masks = [mask.copy() for mask in self.correction(path, item.shape)]
            for mask, bits in zip(masks, before, strict=True):
                mask[box.slices] = np.unpackbits(bits, count=box.height * box.width).reshape(box.height, box.width)
            restore()
            self._keep(path, stamp_of(path), Correction(*masks))

        return Saved(undo, box)

    def _stroke(self, item: Part, gesture: Gesture, correction: Correction) -> Stroke:
        points = np.array(gesture.points) - 0.5  # the page counts from a pixel's corner
        if np.linalg.norm(np.diff(points, axis=0), axis=1).sum() > LONGEST_DRAG:
            raise InputError("that stroke is too long. Draw it in parts.")
        if gesture.tool == "add":
            image = pixels_of(item.photo.sample.path)[item.place.slices]
            return add_root(image, points, min(max(3, gesture.radius), MOST_SLACK))
        if gesture.tool != "remove":
            return brush(item.shape, points, gesture.radius, gesture.tool == "root")
        if stroke := remove_piece(correction.applied_to(self.base(item)), points[0], max(1, gesture.radius)):
            return stroke
        raise NothingThere("No piece there. Click on one to remove it, or drag to add a root.")

    def _keep(self, path: Path, stamp: Stamp, correction: Correction) -> Correction:
        if 2 * correction.root.nbytes <= KEPT_BYTES:
            with self._keeping:
                self._kept[path, stamp] = correction
        return correction


def version_of(path: Path) -> str:
    """By content, so that a file which an undo has restored is the one that the step before had left."""
    return _checksum(path, stamp) if (stamp := stamp_of(path)) else ""


def restorer(path: Path) -> Callable[[], None]:
    """Return what makes the file again as it is now, or as absent."""
    content = zlib.compress(path.read_bytes(), 1) if path.exists() else None

    def restore() -> None:
        if content is None:
            return path.unlink(missing_ok=True)
        with written(path) as partial:
            partial.write_bytes(zlib.decompress(content))

    return restore


@lru_cache(4096)
def _checksum(path: Path, stamp: Stamp) -> str:
    return f"{zlib.crc32(path.read_bytes()):08x}"
