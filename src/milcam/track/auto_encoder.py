"""The paper's features: the bottleneck of a U-Net trained to reproduce the sequence, most exactly near the points."""

import math

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from milcam.io.images import Pixels
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device
from milcam.nets.network import PAPER_ENCODER, Architecture, Network
from milcam.nets.paper_unet import standardise
from milcam.nets.training import epoch_order, train
from milcam.settings.stages import Schedule
from milcam.settings.tracking import Descriptors
from milcam.track.arrays import Places, Stored, Values
from milcam.track.features import Describer, in_patches

LEVELS, STRIDE = 5, 16  # four poolings
FRAMES_TO_STANDARDISE = 32
SCHEDULE = Schedule(unit="epochs", optimizer="adam", momentum=0.9, schedule="constant", averaging=0.0)


def auto_encoder_maps(
    frames: Stored, places: Places, settings: Descriptors, seed: int, device: Device, checkpoint: Checkpoint
) -> Describer:
    torch.manual_seed(seed)
    network = Network(Architecture(PAPER_ENCODER, LEVELS, settings.width))
    standardise(network.encoder, _as_seen(frames[:: -(-len(frames) // FRAMES_TO_STANDARDISE)], settings))
    network.pixel_head = nn.Conv2d(settings.width, 3, 1)
    schedule = SCHEDULE.but(rounds=[settings.epochs], learning_rate=settings.learning_rate)
    train(network, Reproduction(frames, places, settings, seed, device), schedule, seed, device, checkpoint)
    return lambda batch: network.features(device.images(_as_seen(batch, settings)), LEVELS)


def _as_seen(frames: Pixels, settings: Descriptors) -> Pixels:
    """In a small frame, the bottleneck sees the whole object and where it lies, not only its texture."""
    return in_patches(frames, (settings.pixels or math.prod(frames.shape[1:3])) / STRIDE**2, STRIDE)


def point_weights(places: Places, height: int, width: int, spread: float) -> Values:
    """A Gaussian around the nearest of a frame's points, with a mean of 1. Even, if it has none."""
    rows, columns = np.indices((height, width), np.float32) + 0.5
    squares = [(rows - y * height) ** 2 + (columns - x * width) ** 2 for _, y, x in places] or [np.zeros_like(rows)]
    weights = np.exp(-np.min(squares, axis=0) / (2 * (spread * width) ** 2))
    return np.asarray(weights / weights.mean(), np.float32)


class Reproduction:
    def __init__(self, frames: Stored, places: Places, settings: Descriptors, seed: int, device: Device) -> None:
        self._frames, self._places, self._settings, self._seed, self._device = frames, places, settings, seed, device
        self.steps_per_epoch = len(frames)

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        """There is one round."""

    def batch(self, step: int, rng: Generator) -> tuple[Pixels, Values]:
        index = epoch_order(step, len(self._frames), self._seed)
        frame, own = _as_seen(self._frames[[index]], self._settings), self._places[self._places[:, 0] == index]
        return frame, point_weights(own, frame.shape[1], frame.shape[2], self._settings.point_spread)

    def loss(self, network: Network, batch: tuple[Pixels, Values]) -> Tensor:
        images = self._device.images(batch[0])
        with self._device.autocast():
            copies: Tensor = network.pixel_head(network.features(images, "decoder"))
        return (self._device.tensor(batch[1]) * (copies.float().sigmoid() - images) ** 2).mean()
