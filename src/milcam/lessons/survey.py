"""How wide the roots are, and whether brighter or darker than soil, from what tells root bags from soil bags."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from milcam.io.images import Pixels, rescale

FILTER_WIDTH = 3.0  # the line width, in pixels, that the filter answers to best
REDUCTIONS = 2 ** (np.arange(-1, 9) / 2)
ANGLES = np.arange(16) * np.pi / 16
ALONG = (-12, -8, -4, 0, 4, 8, 12)
MARGIN = 16
STRONGEST_SHARE = 0.003
LEAST_SEPARATION = 0.05
USUAL_WIDTH = 4.0
RARE_POLARITY_SHARE = 0.1


@dataclass(frozen=True)
class RootLook:
    width: float  # in the images' own pixels
    dark_share: float


def appearance(pixels: Pixels) -> NDArray[np.float64]:
    """Mean colour and graininess."""
    green = np.ascontiguousarray(pixels[..., 1])
    grain = cv2.absdiff(green[1:], green[:-1]).mean() if len(green) > 1 else 0.0
    return np.array([*cv2.mean(pixels)[:3], grain])


def soil_likeness(root_looks: NDArray[np.float64], soil_looks: NDArray[np.float64]) -> NDArray[np.float64]:
    """Weights for soil, summing to 1, that mimic the ground the roots lie in. A dark margin gets next to none."""
    spread = np.concatenate([root_looks, soil_looks]).std(axis=0) + 1e-6
    votes = np.zeros(len(soil_looks))
    for look in root_looks:
        distances = (((soil_looks - look) / spread) ** 2).sum(axis=1)
        votes[np.argsort(distances, kind="stable")[: max(5, len(soil_looks) // 30)]] += 1
    return votes / votes.sum()


def line_strengths(pixels: Pixels) -> NDArray[np.float64]:
    """The strength of the strongest bright and dark lines at each reduction: reductions x 2."""
    grey = pixels.astype(np.float32).mean(axis=2)
    strengths = np.zeros((len(REDUCTIONS), 2))
    for level, reduction in enumerate(REDUCTIONS):
        if max(grey.shape) / reduction > ALONG[-1] - ALONG[0]:
            for polarity, response in enumerate(_line_responses(rescale(grey, 1 / reduction))):
                count = max(10, round(STRONGEST_SHARE * response.size * reduction))
                strongest = np.sort(response, axis=None)[-count:]
                strengths[level, polarity] = math.sqrt(np.mean(strongest**2))
    return strengths


def find_root_look(
    root: Sequence[NDArray[np.float64]], soil: Sequence[NDArray[np.float64]], soil_weights: NDArray[np.float64]
) -> RootLook:
    """Roots have the width and polarity at which a root bag most often holds stronger lines than a soil bag."""
    wins = np.sign(np.array(root)[:, None] - np.array(soil)[None]).mean(axis=0) / 2
    separation = np.average(wins, axis=0, weights=soil_weights).clip(0)
    if separation.max() < LEAST_SEPARATION:
        return RootLook(USUAL_WIDTH, RARE_POLARITY_SHARE)
    weights = (separation / separation.max()) ** 6
    reduction = np.exp(np.average(np.log(REDUCTIONS), weights=weights.sum(axis=1)))
    dark_share = np.clip(weights[:, 1].sum() / weights.sum(), RARE_POLARITY_SHARE, 1 - RARE_POLARITY_SHARE)
    return RootLook(round(FILTER_WIDTH * float(reduction), 1), round(float(dark_share), 2))


def _line_responses(grey: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Contrast against both flanks, at its weakest along a line: stones and edges give none."""
    bright, dark = np.zeros_like(grey), np.zeros_like(grey)
    y, x = np.mgrid[-4:5, -4:5]
    for angle in ANGLES:
        cos, sin = math.cos(angle), math.sin(angle)
        kernel = np.exp(-((x * cos + y * sin) ** 2) / 8 - (y * cos - x * sin) ** 2 / 0.8)
        smooth = cv2.filter2D(grey, -1, (kernel / kernel.sum()).astype(np.float32))
        flanks = _shifts(smooth, [(3 * cos, -3 * sin), (-3 * cos, 3 * sin)], "edge")
        for best, contrast in ((bright, smooth - np.maximum(*flanks)), (dark, np.minimum(*flanks) - smooth)):
            for shifted in _shifts(contrast, [(step * sin, step * cos) for step in ALONG], "constant"):
                np.minimum(contrast, shifted, out=contrast)
            np.maximum(best, contrast, out=best)
    return bright, dark


def _shifts(values: np.ndarray, offsets: list[tuple[float, float]], mode: str) -> list[np.ndarray]:
    border = cv2.BORDER_REPLICATE if mode == "edge" else cv2.BORDER_CONSTANT
    padded = cv2.copyMakeBorder(values, MARGIN, MARGIN, MARGIN, MARGIN, border)
    height, width = values.shape
    return [padded[MARGIN + round(down) :, MARGIN + round(right) :][:height, :width] for down, right in offsets]
