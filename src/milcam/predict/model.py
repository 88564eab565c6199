"""A trained model, ready to segment arrays."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from milcam.io.images import Mask, Pixels, Scores, resize
from milcam.io.model import CPU_GRAPH, WEIGHTS, read_description
from milcam.io.packs import Site
from milcam.masks.crf import refine
from milcam.nets.engine import Engine
from milcam.nets.windows import Scorer, Span, spans
from milcam.parallel import threaded
from milcam.settings.stages import Crf

WHOLE_PIXELS, PART_SIDE = 8_000_000, 1472  # bounds the memory that a huge scan takes
PART_HALO = 64  # at the working scale


class Part(NamedTuple):
    corner: tuple[int, int]  # its top and left in the image
    mask: Mask
    log_odds: Scores  # at the working scale

    @property
    def place(self) -> tuple[slice, ...]:
        return tuple(slice(start, start + size) for start, size in zip(self.corner, self.mask.shape, strict=True))


class Model:
    """Threads may share one. For many images, load it with `threads=1` and give each process its own image."""

    def __init__(
        self, folder: Path, device: str, threads: int, crf: Crf | None = None, lent: tuple[Scorer, str] | None = None
    ) -> None:
        description = read_description(folder)
        self.site = Site(**description["site"])
        self.training_looks: list[list[float]] = description["training_looks"]
        settings = description["settings"]
        self.crf = crf or Crf.of_model(settings["crf"])
        self.engine = Engine(folder / WEIGHTS, folder / CPU_GRAPH, device, settings["mixed_precision"], threads, lent)
        self.device, self._threads = self.engine.device, threads
        self.is_on_cpu = self.device.startswith("CPU")

    def segment(self, image: Pixels) -> Mask:
        """The root mask of an RGB image: rows x columns x 3, 8 bits. `milcam.read_image` gives one."""
        parts, mask = self.parts(image), np.empty(image.shape[:2], bool)
        for part in parts:
            mask[part.place] = part.mask
        return mask

    def parts(self, image: Pixels) -> Iterator[Part]:
        """Only a huge scan has more than one. Each is segmented with a margin of its neighbours."""
        _require_rgb(image)
        halo = round(PART_HALO / min(self.site.scale, 1))
        side = max(PART_SIDE, 8 * halo) if image.size > 3 * WHOLE_PIXELS else sum(image.shape) + 8
        cuts = product(*(spans(length, side, halo, 8) for length in image.shape[:2]))
        work = partial(self._part, image)
        return map(work, cuts) if self._threads == 1 else threaded(work, cuts, 2)

    def log_odds(self, image: Pixels) -> Scores:
        """The U-Net's scores before the CRF, at the working scale."""
        _require_rgb(image)
        return self.engine.scores(image, self.site.scale)

    def refine(self, image: Pixels, log_odds: Scores) -> Mask:
        return refine(image, resize(log_odds, image.shape), self.crf, self.site.root_width)

    def _part(self, image: Pixels, cut: tuple[Span, ...]) -> Part:
        rows, columns = cut
        logits = self.log_odds(shown := image[rows.shown, columns.shown])
        mask = self.refine(shown, logits)[rows.kept_within_shown, columns.kept_within_shown]
        kept = scaled_place((rows.kept_within_shown, columns.kept_within_shown), shown.shape, logits.shape)
        return Part((rows.kept.start, columns.kept.start), mask, np.ascontiguousarray(logits[kept]))


def scaled_place(place: Sequence[slice], shape: Sequence[int], scaled: Sequence[int]) -> tuple[slice, ...]:
    return tuple(
        slice(span.start * new // old, span.stop * new // old)
        for span, old, new in zip(place, shape, scaled, strict=False)
    )


def _require_rgb(image: Pixels) -> None:
    if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
        raise ValueError(f"Give rows x columns x 3 of uint8, not {image.shape} of {image.dtype}.")


def load_model(folder: str | os.PathLike[str], device: str = "auto", threads: int = 0) -> Model:
    """Load a run's `results/model`. `device` is auto, cuda or cpu, and 0 threads means all cores."""
    if device not in ("auto", "cuda", "cpu"):
        raise ValueError(f"device is '{device}'. Give auto, cuda or cpu.")
    return Model(Path(folder), device, threads)
