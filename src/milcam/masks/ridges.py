"""Finding the root that a rough line was drawn along: where it runs, and how wide it is."""

import cv2
import numpy as np
from numpy.typing import NDArray

from milcam.io.images import Pixels

Floats = NDArray[np.float64]

WIDTHS = np.array([3, 5, 7, 9, 11, 13, 17, 21, 27, 33, 41, 51, 65, 81])
STEP = 4  # pixels along the line that are judged together
WIDTH_BLUR = 12  # steps; a root tapers slowly
WIDE_DISCOUNT = 0.07  # a power of the width: around a faint root, some wide band of soil always has contrast
WIDEST_SHARE = 0.5  # of the line's length
DARK_DISCOUNT = 0.6  # most roots are brighter than their soil, and their shadows are not
BEND_COST, STRAY_COST = 0.12, 0.2  # in units of the root's own contrast


def follow_ridge(image: Pixels, points: Floats, slack: float) -> tuple[Floats, Floats]:
    """The root's centre line, and its width at each point of that.

    The image is straightened along the line. A root is then a band that differs from the soil on both of its sides.
    """
    line, normals = _evenly_spaced(points)
    offsets = np.arange(-max(1, round(slack)), max(1, round(slack)) + 1)
    contrasts = _contrasts(_straightened(image, line, normals, offsets[-1] + 2 * WIDTHS[-1]), offsets)
    paths, totals = _best_paths(contrasts.reshape(-1, *contrasts.shape[2:]), offsets)
    # Across a short line, any patch of soil is a band.
    fits = max(WIDTHS[0], WIDEST_SHARE * np.linalg.norm(np.diff(line, axis=0), axis=1).sum()) >= WIDTHS
    best = int(np.where(np.tile(fits, 2), totals, -np.inf).argmax())
    (shade, size), path = divmod(best, len(WIDTHS)), paths[best]
    is_near = fits & (np.abs(np.log(WIDTHS / WIDTHS[size])) < 0.5)
    along_path = _smoothed(contrasts[shade, is_near][:, np.arange(len(path)), path].T, WIDTH_BLUR)
    widths = _smoothed(WIDTHS[is_near][along_path.argmax(axis=1)], WIDTH_BLUR)
    return line[::STEP] + _smoothed(offsets[path], 1.5)[:, None] * normals[::STEP], widths


def _evenly_spaced(points: Floats) -> tuple[Floats, Floats]:
    """Points about a pixel apart, from the first to the last, and the unit vector across the line at each."""
    distances = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    places = np.linspace(0, distances[-1], STEP * max(1, round(distances[-1] / STEP)) + 1)
    line = np.stack([np.interp(places, distances, axis) for axis in points.T], axis=1)
    along = _smoothed(np.gradient(line, axis=0), 2 * STEP)
    return line, along[:, ::-1] * (-1, 1) / np.linalg.norm(along, axis=1, keepdims=True).clip(1e-9)


def _straightened(image: Pixels, line: Floats, normals: Floats, half: int) -> NDArray[np.float32]:
    """Brightness across the line, with one row for each step along it."""
    across = np.arange(-half, half + 1)
    xs, ys = ((line[:, [axis]] + across * normals[:, [axis]]).astype(np.float32) for axis in (0, 1))
    strip = cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    grey = cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return np.asarray(cv2.blur(grey, (1, 2 * STEP + 1))[::STEP], np.float32)


def _contrasts(strip: NDArray[np.float32], offsets: NDArray[np.intp]) -> NDArray[np.float32]:
    """Bright or dark x width x step x offset: how far such a band stands out from its two equally wide neighbours."""
    sums, widths = np.pad(strip, ((0, 0), (1, 0))).cumsum(axis=1), WIDTHS[:, None]
    starts = strip.shape[1] // 2 + offsets - widths // 2
    left, inside, right = (sums[:, starts + (n + 1) * widths] - sums[:, starts + n * widths] for n in (-1, 0, 1))
    rise, lopsided = inside - (left + right) / 2, np.abs(left - right) / 4  # an edge is no root
    both = np.stack([rise - lopsided, DARK_DISCOUNT * (-rise - lopsided)]) / widths ** (1 + WIDE_DISCOUNT)
    return np.asarray(both.transpose(0, 2, 1, 3) / max(both.max(axis=3).mean(axis=1).max(), 1e-6), np.float32)


def _best_paths(contrasts: NDArray[np.float32], offsets: NDArray[np.intp]) -> tuple[NDArray[np.intp], Floats]:
    """For each kind of band, the offsets that gather most contrast with least bending (Viterbi), and their total."""
    gains = contrasts - STRAY_COST * (offsets / offsets[-1]) ** 2
    bends = BEND_COST * np.subtract.outer(offsets, offsets) ** 2
    totals = [gains[:, 0]]
    for step in range(1, gains.shape[1]):
        totals.append((totals[-1].T[..., None] - bends[:, None]).max(axis=0) + gains[:, step])
    path = [totals[-1].argmax(axis=1)]
    for earlier in reversed(totals[:-1]):
        path.append((earlier - bends[path[-1]]).argmax(axis=1))
    return np.stack(path[::-1], axis=1), totals[-1].max(axis=1)


def _smoothed(values: NDArray[np.number], sigma: float) -> Floats:
    """Along the first axis."""
    blurred = cv2.GaussianBlur(values.astype(float), (1, 0), 0.1, sigmaY=sigma, borderType=cv2.BORDER_REFLECT)
    return np.asarray(blurred, float).reshape(values.shape)
