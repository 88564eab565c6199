"""The photograph with its roots tinted."""

import cv2
import numpy as np

from milcam.io.images import Mask, Pixels, rescale

LONGEST_SIDE = 3000
CYAN = np.array([0, 255, 255], np.uint8)


def tinted(image: Pixels, mask: Mask) -> Pixels:
    picture, roots = image.copy(), np.flatnonzero(mask)
    pixels = picture.reshape(-1, 3)
    pixels[roots] = pixels[roots] // 2 + CYAN // 2
    return picture


def overlay_jpg(image: Pixels, mask: Mask) -> bytes:
    shrink = min(1.0, LONGEST_SIDE / max(mask.shape))
    picture = tinted(rescale(image, shrink), rescale(mask.view(np.uint8) * np.uint8(255), shrink) > 63)
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
