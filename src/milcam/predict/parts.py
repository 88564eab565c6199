"""A large scan's length by part, so that an audit need not trace all of it."""

import numpy as np
from numpy.typing import NDArray

from milcam.io.boxes import Box, cut_into_tiles
from milcam.traits.tracing import Tracing

PART_SIDE = 1400


def part_lengths(tracing: Tracing, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """One row a part: its box, then its length in pixels. A small image is one part."""
    starts, ends = (points[:, :2] for points in tracing.steps())
    steps, (x, y) = np.hypot(*(ends - starts).T), starts.clip(0, [shape[1] - 1, shape[0] - 1]).T
    return np.array(
        [
            [*box, steps[(x >= box.x) & (x < box.x + box.width) & (y >= box.y) & (y < box.y + box.height)].sum()]
            for box in cut_into_tiles(Box(0, 0, shape[1], shape[0]), PART_SIDE, PART_SIDE)
        ]
    )
