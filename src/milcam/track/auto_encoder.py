"""The paper's features: the bottleneck of a U-Net trained to reproduce the sequence, most exactly near the points."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from milcam.io.images import Pixels
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device
from milcam.nets.network import PAPER_ENCODER, Architecture, Network
from milcam.nets.training import epoch_order, train
from milcam.settings.stages import Schedule
from milcam.settings.tracking import Descriptors
from milcam.track.arrays import Places, Values
from milcam.track.features import Describer

LEVELS = 4
SCHEDULE = Schedule(unit="epochs", optimizer="adam", momentum=0.9, schedule="constant", averaging=0.0)


def auto_encoder_maps(
    frames: Pixels, places: Places, settings: Descriptors, seed: int, device: Device, checkpoint: Checkpoint
) -> Describer:
    torch.manual_seed(seed)
    network = Network(Architecture(PAPER_ENCODER, LEVELS, settings.width))
    network.pixel_head = nn.Conv2d(settings.width, 3, 1)
    schedule = SCHEDULE.but(rounds=[settings.epochs], learning_rate=settings.learning_rate)
    train(
        network, Reproduction(frames, places, settings.point_spread, seed, device), schedule, seed, device, checkpoint
    )
    return lambda batch: network.features(device.images(batch), LEVELS)


def point_weights(places: Places, height: int, width: int, spread: float) -> Values:
    """A Gaussian around the nearest of a frame's points, with a mean of 1. Even, if it has none."""
    rows, columns = np.indices((height, width)) + 0.5
    squares = [(rows - y * height) ** 2 + (columns - x * width) ** 2 for _, y, x in places] or [np.zeros_like(rows)]
    weights = np.exp(-np.min(squares, axis=0) / (2 * (spread * width) ** 2))
    return np.asarray(weights / weights.mean(), np.float32)


class Reproduction:
    def __init__(self, frames: Pixels, places: Places, spread: float, seed: int, device: Device) -> None:
        self._frames, self._places, self._spread, self._seed, self._device = frames, places, spread, seed, device
        self.steps_per_epoch = len(frames)

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        """There is one round."""

    def batch(self, step: int, rng: Generator) -> tuple[Pixels, Values]:
        index = epoch_order(step, len(self._frames), self._seed)
        height, width = self._frames.shape[1:3]
        own = self._places[self._places[:, 0] == index]
        return self._frames[[index]], point_weights(own, height, width, self._spread)

    def loss(self, network: Network, batch: tuple[Pixels, Values]) -> Tensor:
        images = self._device.images(batch[0])
        with self._device.autocast():
            copies: Tensor = network.pixel_head(network.features(images, "decoder"))
        return (self._device.tensor(batch[1]) * (copies.float().sigmoid() - images) ** 2).mean()
