"""The kinds of array that tracking passes between its stages."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from milcam.io.files import written

Indices = NDArray[np.int32]
Values = NDArray[np.float32]
Chosen = NDArray[np.bool_]
Places = NDArray[np.float64]  # one row a point: its frame, then y and x as shares of the height and width


def save_array(path: Path, array: NDArray[Any]) -> None:
    with written(path) as partial:
        np.save(partial, array)
