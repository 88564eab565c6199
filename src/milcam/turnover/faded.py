"""A root that was white in June is faint in August, and lies in the same place. Look for it there."""

import numpy as np

from milcam.io.images import Scores
from milcam.turnover.lines import Runs, Values

SIDEWAYS = np.array([0, -0.33, 0.33, -0.67, 0.67, -1, 1])  # tolerances. Of equals, the first wins
ALONG = 5.0  # diameters


def looked_for(
    runs: Runs, places: Values, diameters: Values, tolerance: Values, log_odds: Scores, shape: tuple[int, ...]
) -> tuple[Values, Values]:
    """How much each point of a known root looks like one, and where it does so most.

    0 is the image's plain soil, and 1 is even odds. The model's doubts, too weak to make a mask, add up along a line.
    """
    across = runs.headings(places, diameters + 4)[:, ::-1] * (-1, 1) * tolerance[:, None]
    probes = places[:, None] + SIDEWAYS[:, None] * across[:, None]
    columns, rows = (
        ((probes[..., axis] + 0.5) * size / full).astype(np.intp).clip(0, size - 1)
        for axis, (size, full) in enumerate(zip(log_odds.shape[::-1], shape[1::-1], strict=True))
    )
    soil = min(float(np.median(log_odds[::4, ::4])), -2.0)
    reach = ALONG * np.maximum(diameters, 4)
    levels = 1 - log_odds[rows, columns] / soil
    best = runs.mean(levels, reach).argmax(axis=1)
    strength = runs.mean(levels.clip(max=1), reach)[np.arange(len(best)), best]
    return strength, places + runs.mean(SIDEWAYS[best], reach)[:, None] * across
