"""Rectangles in an image."""

import math
from itertools import pairwise, product
from typing import NamedTuple


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)


def cut_into_tiles(box: Box, height: int, width: int) -> list[Box]:
    """Equal tiles, as few as fit the size limit, that cover the box exactly once."""

    def cuts(start: int, length: int, most: int) -> list[tuple[int, int]]:
        count = math.ceil(length / most)
        return list(pairwise(start + length * part // count for part in range(count + 1)))

    return [
        Box(left, top, right - left, bottom - top)
        for (top, bottom), (left, right) in product(cuts(box.y, box.height, height), cuts(box.x, box.width, width))
    ]
