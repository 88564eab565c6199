"""The one tiled inference: any image size, in bounded memory, with no seams. Any engine can score its windows."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from milcam.io.images import Pixels, Scores

# A CPU is fastest while a window's maps stay in its cache; a GPU wants as much at once as it can hold.
CPU_WINDOW, CPU_BATCH_PIXELS = 768, 300_000
GPU_WINDOW, GPU_BATCH_PIXELS = 1536, 4_000_000
REACH_IN_STRIDES = 7  # how far either kind of network looks from a pixel
HEEDED_STRIDES = 4  # what lies farther changes fewer pixels than rounding to 8 bits does

Scorer = Callable[[Iterable[Pixels]], Iterator[Scores]]
BatchScorer = Callable[[Pixels], Scores]  # N x H x W x 3 to N x H x W, perhaps with channels after


class Span(NamedTuple):
    """Along one axis: what the network is shown, and the part of that which is kept."""

    shown: slice
    kept: slice

    @property
    def kept_within_shown(self) -> slice:
        return slice(self.kept.start - self.shown.start, self.kept.stop - self.shown.start)


@dataclass
class _Canvas:
    shape: tuple[int, ...]
    windows_left: int
    scores: Scores = field(init=False)  # made for its first window, which shows the channels


class _Window(NamedTuple):
    pixels: Pixels
    canvas: _Canvas
    rows: Span
    columns: Span


def spans(length: int, longest: int, halo: int, stride: int) -> list[Span]:
    """Cover `length` with equal windows that start on the stride, and keep no pixel within `halo` of a cut."""
    padded = _round_up(length, stride)
    if padded <= longest:
        return [Span(slice(0, padded), slice(0, length))]
    count = math.ceil((padded - 2 * halo) / (longest - 2 * halo))
    step = _round_up(math.ceil((padded - 2 * halo) / count), stride)
    size = step + 2 * halo
    starts = sorted({min(index * step, padded - size) for index in range(count)})
    cuts = [0, *(start + halo for start in starts[1:]), length]
    return [Span(slice(start, start + size), slice(*cuts[index : index + 2])) for index, start in enumerate(starts)]


def score_in_windows(
    engine: BatchScorer,
    images: Iterable[Pixels],
    stride: int,
    longest: int = CPU_WINDOW,
    budget: int = CPU_BATCH_PIXELS,
    reach: int = REACH_IN_STRIDES,
) -> Iterator[Scores]:
    """Yield each image's scores, in order. Windows of one size are batched up to `budget` pixels."""
    halo = reach * stride
    longest = max(longest, 3 * halo)
    canvases: deque[_Canvas] = deque()
    batch: list[_Window] = []
    for image in images:
        cuts = list(product(*(spans(length, longest, halo, stride) for length in image.shape[:2])))
        canvases.append(_Canvas(image.shape[:2], len(cuts)))
        for rows, columns in cuts:
            pixels = _padded_cut(image, rows.shown, columns.shown)
            if batch and (pixels.shape != batch[0].pixels.shape or (len(batch) + 1) * pixels.size > 3 * budget):
                _paint(engine, batch)
            batch.append(_Window(pixels, canvases[-1], rows, columns))
        if batch and 2 * batch[0].pixels.size > 3 * budget:
            _paint(engine, batch)
        while canvases and not canvases[0].windows_left:
            yield canvases.popleft().scores
    if batch:
        _paint(engine, batch)
    yield from (canvas.scores for canvas in canvases)


def _paint(engine: BatchScorer, batch: list[_Window]) -> None:
    scored = engine(np.stack([window.pixels for window in batch]))
    for (_, canvas, rows, columns), scores in zip(batch, scored, strict=True):
        if not rows.kept.start and not columns.kept.start:
            canvas.scores = np.empty(canvas.shape + scores.shape[2:], np.float32)
        canvas.scores[rows.kept, columns.kept] = scores[rows.kept_within_shown, columns.kept_within_shown]
        canvas.windows_left -= 1
    batch.clear()


def _padded_cut(image: Pixels, rows: slice, columns: slice) -> Pixels:
    cut = image[rows, columns]
    missing = rows.stop - rows.start - cut.shape[0], columns.stop - columns.start - cut.shape[1]
    return np.pad(cut, ((0, missing[0]), (0, missing[1]), (0, 0)), mode="edge") if any(missing) else cut


def _round_up(length: int, multiple: int) -> int:
    return -(-length // multiple) * multiple
