"""What the rounds of tracking leave, for each superpixel of a sequence."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from milcam.io.files import written
from milcam.track.arrays import Chosen, Values


class Tracks(NamedTuple):
    first_likely: Chosen
    first_tracked: Chosen
    chances: Values
    tracked: Chosen
    rounds: int
    thin_filter: Values  # empty unless the object is thin

    @classmethod
    def load(cls, path: Path) -> "Tracks":
        with np.load(path) as stored:
            return cls(**stored)._replace(rounds=int(stored["rounds"]))

    def save(self, path: Path) -> None:
        with written(path) as partial:
            np.savez(partial, **self._asdict())
