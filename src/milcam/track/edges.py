"""From superpixels to masks at the frames' own size, with their edges moved onto the object's by the CRF."""

import math
from pathlib import Path

import cv2
import numpy as np
from scipy.special import logit

from milcam.io.archives import write_archive
from milcam.io.images import Mask, Pixels, encode_png, rescale, resize
from milcam.masks.crf import refine
from milcam.parallel import progress, threaded
from milcam.settings.stages import Crf
from milcam.settings.tracking import Edges
from milcam.track.arrays import Chosen, Indices, Values
from milcam.track.frames import Frames
from milcam.track.superpixels import Superpixels

MOST_PIXELS = 1_000_000  # a larger frame is refined at this size
UNTRACKED_CHANCE, SUREST = 0.45, 0.95


def write_masks(
    frames: Frames,
    superpixels: Superpixels,
    chances: Values,
    tracked: Chosen,
    settings: Edges,
    threads: int,
    path: Path,
) -> None:
    beliefs = np.where(tracked, chances, chances.clip(max=UNTRACKED_CHANCE))

    def mask_of(frame: tuple[str, Pixels, Indices]) -> tuple[str, bytes]:
        stem, picture, labels = frame
        mask = tracked[labels]
        if settings.iterations and mask.any():
            mask = snapped(picture, beliefs[labels], int(np.ptp(labels)) + 1, settings)
        return stem, encode_png(enlarged_mask(mask, picture.shape))

    masks = threaded(mask_of, zip(frames.stems, frames.pictures(), superpixels.labels, strict=True), threads)
    write_archive(path, progress(masks, "Refining edges", frames.count))


def snapped(picture: Pixels, beliefs: Values, superpixel_count: int, settings: Edges) -> Mask:
    picture = rescale(picture, min(1.0, math.sqrt(3 * MOST_PIXELS / picture.size)))
    softened = cv2.GaussianBlur(beliefs, (0, 0), math.sqrt(beliefs.size / superpixel_count) / 2)
    width = math.sqrt(picture.size / 3 / superpixel_count)
    kernels = settings.model_dump(exclude={"colour_reach"})
    kernels |= {"smooth_distance": width / 2, "colour_distance": settings.colour_reach * width}
    field = Crf(**kernels, threshold=0.5, band=round(2 * width), certainty=None, least_evidence=0)
    return refine(picture, resize(logit(softened.clip(1 - SUREST, SUREST)), picture.shape), field, width)


def enlarged_mask(mask: Mask, shape: tuple[int, ...]) -> Mask:
    return resize(mask.astype(np.uint8) * np.uint8(255), shape) > 127
