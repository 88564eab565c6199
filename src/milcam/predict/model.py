"""A trained model, ready to segment arrays."""

import os
from functools import partial
from pathlib import Path

import numpy as np

from milcam.io.images import Mask, Pixels, Scores, rescale, resize
from milcam.io.model import CPU_GRAPH, WEIGHTS, read_description
from milcam.io.packs import Site
from milcam.masks.crf import refine
from milcam.nets.gpus import may_use_a_gpu
from milcam.nets.onnx_engine import OnnxEngine
from milcam.nets.windows import Scorer, score_in_windows


class Model:
    """Threads may share one. For many images, load it with `threads=1` and give each thread its own image."""

    def __init__(self, folder: Path, device: str, threads: int) -> None:
        description = read_description(folder)
        self.site = Site(**description["site"])
        self.training_looks: list[list[float]] = description["training_looks"]
        self._crf = description["settings"]["crf"]
        on_gpu = _gpu_scorer(folder, device) if may_use_a_gpu(device) else None
        self._score, self.device = on_gpu or _cpu_scorer(folder, threads)

    def segment(self, image: Pixels) -> Mask:
        """The root mask of an RGB image: rows x columns x 3, 8 bits. `milcam.read_image` gives one."""
        return self.refine(image, self.log_odds(image))

    def log_odds(self, image: Pixels) -> Scores:
        """The U-Net's score for each pixel, before the CRF."""
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise ValueError(f"Give rows x columns x 3 of uint8, not {image.shape} of {image.dtype}.")
        (logits,) = self._score([rescale(image, self.site.scale)])
        return resize(logits, image.shape)

    def refine(self, image: Pixels, log_odds: Scores) -> Mask:
        return refine(image, log_odds, self._crf, self.site.root_width)


def load_model(folder: str | os.PathLike[str], device: str = "auto", threads: int = 0) -> Model:
    """Load a run's `results/model`. `device` is auto, cuda or cpu, and 0 threads means all cores."""
    if device not in ("auto", "cuda", "cpu"):
        raise ValueError(f"device is '{device}'. Give auto, cuda or cpu.")
    return Model(Path(folder), device, threads)


def _cpu_scorer(folder: Path, threads: int) -> tuple[Scorer, str]:
    engine = OnnxEngine((folder / CPU_GRAPH).read_bytes(), threads)
    return partial(score_in_windows, engine, stride=engine.stride), "CPU, ONNX Runtime"


def _gpu_scorer(folder: Path, request: str) -> tuple[Scorer, str] | None:
    # Importing PyTorch takes seconds, which a CPU need not spend.
    from milcam.nets.device import choose_device
    from milcam.nets.inference import on_device, score_images
    from milcam.nets.network import load_network

    if not (device := choose_device(request)).is_gpu:
        return None
    on_device(network := load_network(folder / WEIGHTS), device)
    return partial(score_images, network, device=device), str(device)
