"""A trained model, ready to segment arrays."""

import os
from pathlib import Path

import numpy as np

from milcam.io.images import Mask, Pixels, Scores, resize
from milcam.io.model import CPU_GRAPH, WEIGHTS, read_description
from milcam.io.packs import Site
from milcam.masks.crf import refine
from milcam.nets.engine import Engine
from milcam.settings.stages import Crf


class Model:
    """Threads may share one. For many images, load it with `threads=1` and give each thread its own image."""

    def __init__(self, folder: Path, device: str, threads: int, crf: Crf | None = None) -> None:
        description = read_description(folder)
        self.site = Site(**description["site"])
        self.training_looks: list[list[float]] = description["training_looks"]
        settings = description["settings"]
        self.crf = crf or Crf(**settings["crf"])
        self._engine = Engine(folder / WEIGHTS, folder / CPU_GRAPH, device, settings["mixed_precision"], threads)
        self.device = self._engine.device
        self.is_on_cpu = self.device.startswith("CPU")

    def segment(self, image: Pixels) -> Mask:
        """The root mask of an RGB image: rows x columns x 3, 8 bits. `milcam.read_image` gives one."""
        return self.refine(image, self.log_odds(image))

    def log_odds(self, image: Pixels) -> Scores:
        """The U-Net's scores before the CRF, at the working scale."""
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise ValueError(f"Give rows x columns x 3 of uint8, not {image.shape} of {image.dtype}.")
        return self._engine.scores(image, self.site.scale)

    def refine(self, image: Pixels, log_odds: Scores) -> Mask:
        return refine(image, resize(log_odds, image.shape), self.crf, self.site.root_width)


def load_model(folder: str | os.PathLike[str], device: str = "auto", threads: int = 0) -> Model:
    """Load a run's `results/model`. `device` is auto, cuda or cpu, and 0 threads means all cores."""
    if device not in ("auto", "cuda", "cpu"):
        raise ValueError(f"device is '{device}'. Give auto, cuda or cpu.")
    return Model(Path(folder), device, threads)
