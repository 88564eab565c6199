"""What a click, a drag or a brush stroke says about an image's pixels. Points are (x, y), in pixels."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from milcam.io.boxes import Box
from milcam.io.images import Mask, Pixels
from milcam.masks.ridges import follow_ridge

Points = Sequence[Sequence[float]] | NDArray[np.floating] | NDArray[np.integer]

FRINGE = 2  # of a removed piece is soil too, or the next model's slightly wider piece would leave a rim


class Stroke(NamedTuple):
    """`root` and `soil` cover `box` only, so that a stroke on a large scan costs no more than on a small one."""

    box: Box
    root: Mask
    soil: Mask

    def paint(self, root: Mask, soil: Mask) -> None:
        """Lay it over an image's earlier corrections, in place."""
        part = self.box.slices
        root[part] = (root[part] & ~self.soil) | self.root
        soil[part] = (soil[part] & ~self.root) | self.soil


def remove_piece(mask: Mask, point: Sequence[float], reach: float = 3) -> Stroke | None:
    """The connected piece nearest to the click is soil. None if there is none within reach."""
    near = _box_around(np.array([point], float), reach, mask.shape)
    offsets = np.argwhere(mask[near.slices])[:, ::-1] + near[:2]
    distances = np.linalg.norm(offsets - np.asarray(point), axis=1)
    if not (distances <= reach).any():
        return None
    levels = mask.astype(np.uint8)
    x, y, width, height = cv2.floodFill(levels, None, offsets[distances.argmin()].tolist(), [2], flags=8)[3]
    box = _box_around(np.array([[x, y], [x + width - 1, y + height - 1]], float), FRINGE, mask.shape)
    pieces = levels[box.slices]
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * FRINGE + 1,) * 2)
    soil = cv2.dilate((pieces == 2).view(np.uint8), disc).view(bool) & (pieces != 1)
    return Stroke(box, np.zeros_like(soil), soil)


def add_root(image: Pixels, points: Points, slack: float = 4) -> Stroke:
    """The root that runs along the drag, which may stray `slack` pixels from it, at the width that the image shows."""
    line, widths = follow_ridge(image, np.asarray(points, float), slack)
    box, root = _band(line, widths / 2, image.shape)
    return Stroke(box, root, np.zeros_like(root))


def brush(shape: tuple[int, ...], points: Points, radius: float, is_root: bool) -> Stroke:
    line = np.asarray(points, float)
    box, covered = _band(line, np.full(len(line), radius), shape)
    nothing = np.zeros_like(covered)
    return Stroke(box, covered, nothing) if is_root else Stroke(box, nothing, covered)


def _band(line: NDArray[np.float64], radii: NDArray[np.float64], shape: tuple[int, ...]) -> tuple[Box, Mask]:
    """All pixels whose centre lies within the radius of the line. OpenCV's thick lines come in odd widths only."""
    box = _box_around(line, float(radii.max()), shape)
    covered, line = np.zeros((box.height, box.width), bool), line - box[:2]
    for start, end, radius in zip(line, [*line[1:], line[-1]], np.maximum(radii, 0.71), strict=True):
        part = _box_around(np.array([start, end]), radius, covered.shape)
        x = np.arange(part.x, part.x + part.width) - start[0]
        y = np.arange(part.y, part.y + part.height)[:, None] - start[1]
        run, rise = end - start
        along = ((x * run + y * rise) / max(run**2 + rise**2, 1e-9)).clip(0, 1)
        covered[part.slices] |= (x - along * run) ** 2 + (y - along * rise) ** 2 <= radius**2
    return box, covered


def _box_around(points: NDArray[np.float64], margin: float, shape: tuple[int, ...]) -> Box:
    """Cut to the image, and never empty."""
    xs, ys = points.T.tolist()
    left, top = (min(max(0, int(min(own) - margin)), side - 1) for own, side in ((xs, shape[1]), (ys, shape[0])))
    right, bottom = min(shape[1], int(max(xs) + margin) + 2), min(shape[0], int(max(ys) + margin) + 2)
    return Box(left, top, max(1, right - left), max(1, bottom - top))
