"""The photograph with its roots tinted."""

import cv2
import imagecodecs
import numpy as np

from milcam.io.images import Mask, Pixels, rescale

LONGEST_SIDE = 3000
CYAN = np.array([0, 255, 255], np.uint8)


def tinted(image: Pixels, mask: Mask) -> Pixels:
    """The mask may be larger than the image. However thin its roots, they show."""
    if mask.shape != image.shape[:2]:
        reach = np.ones((-(-len(mask) // len(image)),) * 2, np.uint8)
        mask = (
            cv2.resize(cv2.dilate(mask.view(np.uint8), reach), image.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0
        )
    picture, starts = image.copy(), 3 * np.flatnonzero(mask)
    for channel, tint in enumerate(CYAN):
        picture.put(starts + channel, picture.take(starts + channel) // 2 + tint // 2)
    return picture


def shrunk(image: Pixels) -> Pixels:
    """By a whole factor, which is many times faster than any other."""
    factor = min(-(-max(image.shape[:2]) // LONGEST_SIDE), *image.shape[:2])
    height, width = (size // factor * factor for size in image.shape[:2])
    return rescale(image[:height, :width], 1 / factor)


def overlay_jpg(image: Pixels, mask: Mask) -> bytes:
    return bytes(imagecodecs.jpeg8_encode(tinted(shrunk(image), mask), level=80))
