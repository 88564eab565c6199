"""The model's own mask of an image: the newest one, as it was before the user's corrections were applied."""

import threading
from functools import lru_cache
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from cachetools import LRUCache, cached

from milcam.io.images import Mask, decode_png, read_mask
from milcam.page.library import FOLLOWED_MASKS, PREDICTED_MASKS, TRAINING_MASKS, Photo
from milcam.page.pictures import KEPT_BYTES, Stamp, shape_of, stamp_of

# Where each folder's masks came from, and how the uncorrected ones may be named there.
ARCHIVES = {
    TRAINING_MASKS: ("results/stages/crf/main/masks-*.zip", [""]),
    PREDICTED_MASKS: ("results/stages/predict/results-*.zip", ["own/"]),
    FOLLOWED_MASKS: ("results/stages/predict/results-*.zip", ["own/", "mask/"]),
}


def mask_version(photo: Photo) -> str:
    """Empty if it has no mask."""
    return str(newest[0]) if (newest := _newest(photo)) else ""


def own_mask(photo: Photo) -> Mask:
    shape = shape_of(photo.sample.path)
    if not (newest := _newest(photo)):
        return np.zeros(shape, bool)
    saved, path = newest
    return _own_mask(saved, (path.parent == FOLLOWED_MASKS and photo.given_mask) or path, shape)


def _newest(photo: Photo) -> tuple[int, Path] | None:
    paths = (folder / f"{name}.png" for folder, name in photo.masks.items())
    return max(((stamp[2], path) for path in paths if (stamp := stamp_of(path))), default=None)


@cached(LRUCache(KEPT_BYTES // 3, lambda mask: mask.nbytes), condition=threading.Condition())
def _own_mask(saved: int, path: Path, shape: tuple[int, int]) -> Mask:
    for member in (prefix + path.name for prefix in ARCHIVES.get(path.parent, ("", []))[1]):
        if (archive := _members(path.parent, stamp_of(path.parent)).get(member)) and archive.exists():
            with ZipFile(archive) as opened:
                if member in opened.namelist() and (mask := decode_png(opened.read(member)) > 0).shape == shape:
                    return mask
    return read_mask(path, shape)


@lru_cache(4)
def _members(folder: Path, stamp: Stamp) -> dict[str, Path]:
    members: dict[str, Path] = {}
    for archive in sorted(Path().glob(ARCHIVES[folder][0]), key=lambda path: path.stat().st_mtime):
        with ZipFile(archive) as opened:
            members |= dict.fromkeys(opened.namelist(), archive)
    return members
