"""A root that was white in June is faint in August, and lies in the same place. Look for it there."""

from typing import NamedTuple

import cv2
import numpy as np

from milcam.io.images import Pixels, Scores, resize
from milcam.turnover.lines import STEP, Runs, Values

ACROSS = np.arange(-12, 13) / 4  # diameters from where the root was
MIDDLES = np.arange(4, 21)  # the positions among these that have soil on both sides
ALONG = 5.0  # diameters each way
HAZE = 0.7  # how much of the model's belief in the soil beside a line counts against it
MODEL_SIGN, IMAGE_SIGN = 0.3, 3.0  # what bare soil seldom reaches


class Looks(NamedTuple):
    """How much each point of a known root looks like one. 1 is a faint sign."""

    to_model: Values
    in_image: Values
    places: Values  # where it does so most


def looked_for(
    runs: Runs, places: Values, diameters: Values, tolerance: Values, image: Pixels, log_odds: Scores
) -> Looks:
    """What is too weak to make a mask adds up along a known line, as long as it is a line and no patch."""
    widths = np.maximum(runs.mean(diameters, 3 * diameters), 4)
    across = runs.headings(places, widths + 4)[:, ::-1] * (-1, 1) * widths[:, None]
    columns, rows = (
        ((places[:, [axis]] + ACROSS * across[:, [axis]] + 0.5) * size / full).astype(np.intp).clip(0, size - 1)
        for axis, (size, full) in enumerate(zip(log_odds.shape[::-1], image.shape[1::-1], strict=True))
    )
    soil = min(float(np.median(log_odds[::4, ::4])), -2.0)
    levels = (1 - log_odds[rows, columns] / soil).clip(max=1.5)  # 0 is plain soil, and 1 is even odds
    middle, left, right = _bands(runs.mean(levels, ALONG * widths))
    to_model = (middle - HAZE * (left + right) / 2) / MODEL_SIGN

    colours = cv2.GaussianBlur(resize(image, log_odds.shape), (0, 0), 1)[rows, columns].astype(np.float32)
    red, green, blue = np.moveaxis(colours, 2, 0)
    in_image = np.maximum(*(_contrast(runs, own, widths) for own in (green, red - blue))) / IMAGE_SIGN

    shifts = ACROSS[MIDDLES]
    is_near = np.abs(shifts) <= np.minimum(0.7 * tolerance / widths, 1)[:, None]
    to_model, in_image = (np.where(is_near, own, 0) for own in (to_model, in_image))
    best = (to_model + in_image - 0.1 * np.abs(shifts)).argmax(axis=1)
    aside = runs.mean(shifts[best], ALONG * widths)
    return Looks(to_model.max(axis=1), in_image.max(axis=1), places + aside[:, None] * across)


def _bands(profiles: Values) -> tuple[Values, Values, Values]:
    """For each of the middles, the mean over a root that lies there, and over the soil on either side."""
    middle, left, right = (
        sum(profiles[:, MIDDLES[0] + step : MIDDLES[-1] + step + 1] for step in steps) / len(steps)
        for steps in ((-1, 0, 1), (-4, -3), (3, 4))
    )
    return np.asarray(middle), np.asarray(left), np.asarray(right)


def _contrast(runs: Runs, profiles: Values, widths: Values) -> Values:
    """How far a line lies above both its sides, or below both, in standard errors of the soil nearby."""
    reach = 2 * ALONG * widths
    middle, left, right = _bands(profiles)
    grain = (middle - (left + right) / 2)[:, np.abs(ACROSS[MIDDLES]) > 1]
    start, stop = runs.around(reach)
    error = (np.sqrt(runs.mean((grain**2).mean(axis=1), reach)) + 0.5) / np.sqrt((stop - start) * STEP / widths)
    middle, left, right = _bands(runs.mean(profiles, reach))
    return np.asarray(np.maximum(middle - np.maximum(left, right), np.minimum(left, right) - middle) / error[:, None])
