"""Stage 4: draw one pixel per level from each bag's candidates."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from milcam.io.files import written

GREEN_LEVELS = 256  # levels from here upward are levels of the classifier's score


class Instances(NamedTuple):
    """Pixels, one a row."""

    features: NDArray[np.float32]
    bag: NDArray[np.int64]
    in_root_bag: NDArray[np.bool_]
    level: NDArray[np.int16]
    prior: NDArray[np.float32]  # the classifier's own log-odds, where it scores pixels

    @classmethod
    def joined(cls, parts: Sequence["Instances"]) -> "Instances":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    @classmethod
    def load(cls, path: Path) -> "Instances":
        with np.load(path) as stored:
            return cls(**stored)

    def save(self, path: Path) -> None:
        with written(path) as partial:
            np.savez(partial, **self._asdict())

    def take(self, rows: NDArray[Any]) -> "Instances":
        return Instances(*(column[rows] for column in self))


def first_per_level(levels: NDArray[Any], count: int) -> NDArray[np.intp]:
    """The positions of the first `count` occurrences of each level."""
    order = np.argsort(levels, kind="stable")
    ordered = levels[order]
    is_early = np.ones(len(levels), bool)
    is_early[count:] = ordered[count:] != ordered[:-count]
    return order[is_early]


def sample_bags(candidates: Instances, per_level: int, rng: Generator) -> Instances:
    """Pick at random for each level present, so that rare root colours count as much as soil."""
    order = rng.permutation(len(candidates.bag))
    bag_and_level = candidates.bag * (int(candidates.level.max()) + 1) + candidates.level
    return candidates.take(order[first_per_level(bag_and_level[order], per_level)])
