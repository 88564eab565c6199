"""From superpixels to masks at the frames' own size, with their edges moved onto the object's."""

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
from milcam.track.arrays import Stored, Values
from milcam.track.crests import thin_mask
from milcam.track.frames import Frames
from milcam.track.tracks import Tracks

MOST_PIXELS = 1_000_000  # a larger frame is refined at this size
SUREST = 0.95
THRESHOLD = 0.42  # under a half, since points lie inside an object and the trees doubt its rim


def write_masks(
    frames: Frames, labels: Stored, maps: Stored, tracks: Tracks, settings: Edges, threads: int, path: Path
) -> None:
    def mask_of(frame: tuple[int, Pixels]) -> tuple[str, bytes]:
        index, picture = frame
        mask = tracks.tracked[own := labels[index]]
        if settings.iterations and mask.any():
            shown = rescale(picture, min(1.0, math.sqrt(3 * MOST_PIXELS / picture.size)))
            if len(tracks.thin_filter):
                mask = thin_mask(shown, maps[index] @ tracks.thin_filter, mask)
            else:
                mask = snapped(shown, tracks.chances[own], mask, int(np.ptp(own)) + 1, settings)
        return frames.stems[index], encode_png(enlarged_mask(mask, picture.shape))

    masks = threaded(mask_of, enumerate(frames.pictures()), threads)
    write_archive(path, progress(masks, "Refining edges", frames.count))


def snapped(picture: Pixels, chances: Values, tracked: Mask, superpixel_count: int, settings: Edges) -> Mask:
    side = math.sqrt(chances.size / superpixel_count)
    is_rim = cv2.distanceTransform((~tracked).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_3) < 2 * side
    beliefs = chances * (tracked | (is_rim & (chances < 0.5)))  # what the paths refused stays out
    softened = cv2.GaussianBlur(beliefs, (0, 0), side / 2)
    width = math.sqrt(picture.size / 3 / superpixel_count)
    kernels = settings.model_dump(exclude={"colour_reach"})
    kernels |= {"smooth_distance": width / 2, "colour_distance": settings.colour_reach * width}
    field = Crf(**kernels, threshold=THRESHOLD, band=round(2 * width), certainty=None, follow_crests=False)
    return refine(picture, resize(logit(softened.clip(1 - SUREST, SUREST)), picture.shape), field, width)


def enlarged_mask(mask: Mask, shape: tuple[int, ...]) -> Mask:
    return resize(mask.astype(np.uint8) * np.uint8(255), shape) > 127
