"""The lesson of imitating scores. Unlike masks, they also tell what nearly passed for a root, and what barely did."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from milcam.io.images import Pixels, Scores
from milcam.io.maps import PLAIN_SOIL
from milcam.lessons.augment import degrade, relight
from milcam.lessons.crops import Spot, anywhere, crop
from milcam.lessons.mixed import Labelled
from milcam.nets.device import Device
from milcam.nets.network import Network
from milcam.settings.stages import Student

LEVELS_PER_UNIT = 21  # scores are stored as bytes, from plain soil to as sure a root
TEMPERATURE = 2  # lifts the low scores, among which the faint roots are, into the loss
SUSPECT, CLEAR = -3.0, 1.0  # in log-odds
CLEAR_WEIGHT = 0.4  # how often a crop is aimed at a clear root, against a suspected one
AIMED_SHARE, SPOT_SPACING, SPOTS_PER_TILE = 0.7, 4, 200
DEGRADED_SHARE = 0.25


def as_levels(logits: Scores) -> Pixels:
    return np.asarray(np.rint((logits.clip(PLAIN_SOIL, -PLAIN_SOIL) - PLAIN_SOIL) * LEVELS_PER_UNIT), np.uint8)


class Imitation:
    """`scored` gives tiles whose labels are `as_levels`."""

    def __init__(self, scored: Callable[[Generator], Sequence[Labelled]], settings: Student, device: Device) -> None:
        self._score, self._settings, self._device = scored, settings, device
        self.steps_per_epoch = 1

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        self._scored = self._score(rng)
        spots = [_spots(own.labels.read(own.tile)[..., 0], rng) for own in self._scored]
        self._spots, weights = [places for places, _ in spots], np.array([weight for _, weight in spots]) + 1e-6
        self._chances = weights / weights.sum()

    def batch(self, step: int, rng: Generator) -> Pixels:
        """Colours, then the scores as a fourth channel."""
        return np.stack([self._crop(rng) for _ in range(self._settings.batch_size)])

    def loss(self, network: Network, batch: Pixels, weights: Tensor | None = None) -> Tensor:
        crops, degraded = relight(self._device.images(batch[..., :3])), round(DEGRADED_SHARE * len(batch))
        crops = torch.cat([degrade(crops[:degraded]), crops[degraded:]])
        with self._device.autocast():
            logits = network(crops.contiguous(memory_format=torch.channels_last))
        wanted = self._device.tensor(batch[..., 3]) / LEVELS_PER_UNIT + PLAIN_SOIL
        return functional.binary_cross_entropy_with_logits(
            logits / TEMPERATURE, (wanted / TEMPERATURE).sigmoid(), weights
        )

    def _crop(self, rng: Generator) -> Pixels:
        is_aimed = rng.random() < AIMED_SHARE
        number = rng.choice(len(self._scored), p=self._chances if is_aimed else None)
        own, spots = self._scored[number], self._spots[number]
        spot = Spot(own.tile, *rng.choice(spots)) if is_aimed else anywhere(own.tile, rng)
        pixels, levels = crop([own.pixels, own.labels], spot, self._settings.crop, rng)
        # Tape or a scratch may fool the teacher in every view. A soil label knows better.
        return np.dstack([pixels, levels if own.tile.is_root else levels.clip(max=as_levels(np.array(SUSPECT)))])


def _spots(levels: Pixels, rng: Generator) -> tuple[np.ndarray, float]:
    """Rows and columns to aim at, and how much of the tile is worth aiming at."""
    logits = levels[::SPOT_SPACING, ::SPOT_SPACING] / LEVELS_PER_UNIT + PLAIN_SOIL
    worth = np.select([logits > CLEAR, logits > SUSPECT], [CLEAR_WEIGHT, 1.0], 1e-9)
    places = rng.choice(worth.size, SPOTS_PER_TILE, p=worth.ravel() / worth.sum())
    return SPOT_SPACING * np.column_stack(np.unravel_index(places, worth.shape)), float(worth.sum())
