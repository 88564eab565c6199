"""What a mask marks, in each of the ways that tracing tools save one."""

from functools import reduce

import cv2
import numpy as np
from numpy.typing import NDArray

from milcam.io.page import Levels, Page

NEARLY_BLACK = 32
BLEND_ROUNDING = 8
FEW_NUMBERS = 64  # no tool draws soft edges in so few levels


def marked(page: Page) -> NDArray[np.bool_]:
    """What stands out from a black or clear background. Soft edges count from half way."""
    level = _level(page)
    background, top = level.min(), level.max()
    if level.dtype.kind == "f" and top <= 1:
        return np.asarray(level > 0.5)
    bright: NDArray[np.bool_] = level > top / 2
    if page.is_lossy:
        return bright
    above: NDArray[np.bool_] = level > background
    faint = above & ~bright
    is_numbered = faint.any() and (_are_few_numbers(level) or _are_plateaus(level, faint, above))
    return above if is_numbered else bright


def _level(page: Page) -> Levels:
    colours, alpha = page.colours, page.alpha
    level = _strongest(colours)
    if colours.shape[2] == 3 and (root := _red_strokes(colours, alpha)) is not None:
        return root
    if alpha is not None and alpha.min() == 0:
        paint = level[alpha > 0]
        is_white_on_black = paint.any() and np.count_nonzero(paint) < paint.size / 2
        return level * (alpha > 0) if is_white_on_black else alpha
    if colours.shape[2] == 3 and level.min() > NEARLY_BLACK and (colours != level[..., None]).any():
        # A colour map, or colours on white: the background is the usual colour.
        return _strongest(np.abs(colours - np.median(colours[::3, ::3], axis=(0, 1)).astype(np.float32)))
    return np.nan_to_num(level) if level.dtype.kind == "f" else level


def _strongest(colours: Levels) -> Levels:
    return reduce(np.maximum, np.moveaxis(colours, 2, 0))


def _red_strokes(colours: Levels, alpha: Levels | None) -> Levels | None:
    """In an annotation of red and green alone, as RootPainter saves it, green is soil."""
    if colours[..., 2].any(where=True if alpha is None else alpha > 0):
        return None
    strength = np.full(colours.shape[:2], 255, np.uint8) if alpha is None else alpha
    painted, reds, greens = strength > 0, colours[..., 0], colours[..., 1]
    red = painted & (reds > greens)
    # A soft brush or a resize blends the two where they meet.
    is_blend = np.abs(reds.astype(np.float32) + greens - 255) <= BLEND_ROUNDING
    is_annotation = (((reds > 0) ^ (greens > 0)) | is_blend).all(where=painted)
    is_green_pen = not red.any() and strength.max() >= 255  # RootPainter's strokes are translucent
    return strength * red if is_annotation and not is_green_pen else None


def _are_few_numbers(level: Levels) -> bool:
    return bool(level.max() < FEW_NUMBERS and not (level % 1).any())


def _are_plateaus(level: Levels, faint: NDArray[np.bool_], above: NDArray[np.bool_]) -> bool:
    """A root with a low number is level. A soft edge is a slope, and what a JPEG left behind is speckle."""
    heights, square = level.astype(np.float32), np.ones((3, 3), np.uint8)
    is_level = cv2.dilate(heights, square) == cv2.erode(np.where(above, heights, np.float32(np.inf)), square)
    is_joined = cv2.filter2D(above.astype(np.uint8), -1, square) >= 3
    return bool((is_level & is_joined)[faint].mean() > 0.5 and faint.sum() < np.count_nonzero(~above))
