"""Where one picture of the soil lies on another. Masks would not do: a straight root slides along itself."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from milcam.io.images import Mask, Pixels, Scores

Affine = NDArray[np.floating[Any]]  # 3 x 3, acting on (x, y, 1)
Points = NDArray[np.floating[Any]]  # one row a point: x, y

WORKING_PIXELS = 100_000  # at this size a turn of two degrees still leaves one clear peak
GRAIN, CLOD, CONTRAST = 1.0, 4.0, 5.0  # Gaussian widths, in working pixels
LEAST_OVERLAP = 0.35
CLEAR_PEAK, CLEAR_LEAD = 6.5, 1.25  # in deviations, and over the next peak. Unrelated pictures reach 6 and 1.45
PATCH, SEARCH, LIKE = 40, 8, 0.25
STIFFNESS = 80.0  # patches must lie farther apart than this to show a turn or a stretch


class Match(NamedTuple):
    """The same patches of soil in two pictures, in working pixels."""

    first: Points
    second: Points
    strength: float
    likeness: float  # the median correlation of all patches


def working_scale(shapes: Sequence[tuple[int, ...]]) -> float:
    return min(1.0, math.sqrt(WORKING_PIXELS / max(shape[0] * shape[1] for shape in shapes)))


def shrinking(scale: float) -> Affine:
    """From a picture's pixels to those of its smaller copy."""
    return np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2], [0, 0, 1]])


def texture(image: Pixels, visible: Mask) -> Scores:
    """Grains and clods at even contrast, so that light, moisture and bright roots count for little."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (0, 0), GRAIN) - cv2.GaussianBlur(grey, (0, 0), CLOD)
    # Margins and a scanner's streaks stay with the camera.
    detail -= np.median(detail, axis=0)
    detail -= np.median(detail, axis=1, keepdims=True)
    detail /= np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), CONTRAST)) + 0.3
    return np.asarray(detail * cv2.erode(visible.view(np.uint8), np.ones((7, 7), np.uint8), borderValue=0), np.float32)


class Matcher:
    """Matches any two of one window's textures."""

    def __init__(self, textures: Sequence[Scores]) -> None:
        self._textures = textures
        largest = np.max([own.shape for own in textures], axis=0)
        self._shape = [fft.next_fast_len(int(1.55 * side), real=True) for side in largest]
        self._spectra = [fft.rfft2(own, self._shape) for own in textures]
        frame = fft.rfft2(np.ones(largest, np.float32), self._shape)
        overlap = self._correlation(frame, frame)
        self._weights = (overlap > LEAST_OVERLAP * overlap.max()) / np.sqrt(overlap.clip(1))

    def match(self, first: int, second: int) -> Match | None:
        """None if no shift stands out."""
        surface = self._correlation(self._spectra[first], self._spectra[second]) * self._weights
        row, column = divmod(int(surface.argmax()), surface.shape[1])
        peak, spread = surface[row, column], surface[self._weights > 0].std()
        surface[max(0, row - SEARCH) : row + SEARCH + 1, max(0, column - SEARCH) : column + SEARCH + 1] = 0
        if peak <= max(CLEAR_PEAK * spread, CLEAR_LEAD * surface.max()):
            return None
        onto = np.array([[1.0, 0, column - self._shape[1] // 2], [0, 1, row - self._shape[0] // 2], [0, 0, 1]])
        for _ in range(3):
            here, there, likeness = _patches(self._textures[first], self._textures[second], onto)
            if not len(here):
                return None
            onto, before = fitted(there, here), onto
            if np.abs(onto - before)[:2, :2].max() * max(self._shape) < SEARCH:  # else patches lay out of reach
                break
        return Match(here, there, float(peak / spread), likeness)

    def _correlation(self, first: NDArray[Any], second: NDArray[Any]) -> Scores:
        return np.asarray(fft.fftshift(fft.irfft2(first * second.conj(), self._shape)))


def moved(points: Points, affine: Affine) -> Points:
    return points @ affine[:2, :2].T + affine[:2, 2]


def fitted(source: Points, target: Points) -> Affine:
    """The shift, slight turn and stretch that most points agree on."""
    centre, moves = source.mean(axis=0), target - source
    terms = np.column_stack([source - centre, np.ones(len(source))])
    misses = moves - np.median(moves, axis=0)
    for tolerance in (4, 2, 1, 1, 1):
        weighted = terms.T / (1 + (misses**2).sum(axis=1) / tolerance**2)
        solution = np.linalg.solve(weighted @ terms + np.diag([STIFFNESS**2, STIFFNESS**2, 0]), weighted @ moves)
        misses = moves - terms @ solution
    affine = np.eye(3)
    affine[:2] += np.column_stack([solution[:2].T, solution[2] - centre @ solution[:2]])
    return affine


def _patches(first: Scores, second: Scores, onto: Affine) -> tuple[Points, Points, float]:
    """Each patch of the first that is found again near where `onto` puts it, and its place in the second."""
    height, width = first.shape
    border = np.array([[0, 0, SEARCH], [0, 0, SEARCH]])
    laid = cv2.warpAffine(second, onto[:2] + border, (width + 2 * SEARCH, height + 2 * SEARCH))
    tops, lefts = (np.linspace(0, side - PATCH, side // PATCH, dtype=int).tolist() for side in first.shape)
    found, peaks = [], []
    for top, left in ((top, left) for top in tops for left in lefts):
        patch = first[top : top + PATCH, left : left + PATCH]
        around = laid[top : top + PATCH + 2 * SEARCH, left : left + PATCH + 2 * SEARCH]
        if min(cv2.countNonZero(patch), cv2.countNonZero(around[SEARCH:-SEARCH, SEARCH:-SEARCH])) < 0.7 * PATCH**2:
            continue
        scores = cv2.matchTemplate(around, patch, cv2.TM_CCORR_NORMED)
        _, peak, _, (x, y) = cv2.minMaxLoc(scores)
        peaks.append(peak)
        if peak > LIKE and 0 < x < 2 * SEARCH and 0 < y < 2 * SEARCH:
            move = x + _summit(*scores[y, x - 1 : x + 2]), y + _summit(*scores[y - 1 : y + 2, x])
            found.append([left, top, left + move[0] - SEARCH, top + move[1] - SEARCH])
    places = np.array(found).reshape(-1, 4) + (PATCH - 1) / 2
    return places[:, :2], moved(places[:, 2:], np.linalg.inv(onto)), float(np.median(peaks or [0]))


def _summit(before: float, peak: float, after: float) -> float:
    return float((after - before) / (2 * (2 * peak - before - after) + 1e-9))
