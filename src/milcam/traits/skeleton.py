"""A mask's skeleton as paths of pixels, without the spurs that a rough edge or a blunt end gives it."""

from collections import Counter
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.morphology import skeletonize

from milcam.io.images import Mask

Path = list[int]  # flat pixel indices, from one tip or junction to the next
PRUNING_ROUNDS = 4
PINHOLE_AREA = 12


def pieces(mask: Mask) -> Iterator[tuple[Mask, tuple[int, int]]]:
    """Each connected piece with a clear border, and the x and y of its corner. Work is then done near roots only."""
    levels = np.ascontiguousarray(mask).view(np.uint8)
    count, numbers, boxes, _ = cv2.connectedComponentsWithStats(levels)
    for number in range(1, count):
        x, y, width, height = boxes[number, :4].tolist()
        piece = np.zeros((height + 4, width + 4), bool)
        piece[2:-2, 2:-2] = numbers[y : y + height, x : x + width] == number
        yield piece, (x - 2, y - 2)


def without_pinholes(piece: Mask) -> Mask:
    """The skeleton would make a loop around each."""
    filled = piece.astype(np.uint8)
    contours, family = cv2.findContours(filled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for contour, (*_, parent) in zip(contours, family[0], strict=True):
        if parent >= 0 and cv2.contourArea(contour) <= PINHOLE_AREA:
            cv2.fillPoly(filled, [contour], 1)
    return filled.view(bool)


def pruned_paths(piece: Mask, depth: NDArray[np.float32]) -> list[Path]:
    """`depth` is each pixel's distance to the background."""
    width, radius = piece.shape[1], depth.ravel()
    pixels = set(np.flatnonzero(skeletonize(piece)).tolist()) or {int(depth.argmax())}
    paths = _paths(pixels, width)
    for _ in range(PRUNING_ROUNDS):
        ends = end_counts(paths)
        twigs = [
            path if ends[path[0]] > 1 else path[::-1] for path in paths if (ends[path[0]] == 1) != (ends[path[-1]] == 1)
        ]
        # A spur stays within, or barely leaves, the root that it starts from.
        spurs = [path for path in twigs if _reach(path, width) < 1.5 * radius[path[0]] + 2]
        if not spurs:
            break
        pixels.difference_update(pixel for path in spurs for pixel in path[1:])
        paths = _paths(pixels, width)
    return paths


def end_counts(paths: list[Path]) -> Counter[int]:
    """1 at a tip, 2 on a closed loop, 3 or more at a junction."""
    return Counter(end for path in paths for end in (path[0], path[-1]))


def _reach(path: Path, width: int) -> float:
    (top, left), (bottom, right) = divmod(path[0], width), divmod(path[-1], width)
    return max(float(np.hypot(bottom - top, right - left)), len(path) / 2)


def _paths(pixels: set[int], width: int) -> list[Path]:
    neighbours = _neighbours(np.array(sorted(pixels)), width)
    stops = [pixel for pixel, around in neighbours.items() if len(around) != 2]
    paths, walked = [[pixel] for pixel in stops if not neighbours[pixel]], set()
    for start in [*stops, *neighbours]:  # whatever is unwalked after the stops is a closed loop
        if start in walked:
            continue
        for step in neighbours[start]:
            if step in walked:
                continue
            path = [start, step]
            while len(around := neighbours[path[-1]]) == 2 and path[-1] != start:
                walked.add(path[-1])
                path.append(around[around[0] == path[-2]])
            paths.append(path)
        walked.add(start)
    return paths


def _neighbours(pixels: NDArray[np.intp], width: int) -> dict[int, list[int]]:
    """A diagonal step counts only where two straight ones cannot make it, or every corner would be a junction."""
    occupied = np.zeros(pixels[-1] + width + 2, bool)
    occupied[pixels] = True
    links = {offset: occupied[pixels + offset] for offset in (-width, -1, 1, width)}
    for down in (-width, width):
        for right in (-1, 1):
            links[down + right] = occupied[pixels + down + right] & ~links[down] & ~links[right]
    neighbours: dict[int, list[int]] = {pixel: [] for pixel in pixels.tolist()}
    for offset, linked in links.items():
        for pixel in pixels[linked].tolist():
            neighbours[pixel].append(pixel + offset)
    return neighbours
