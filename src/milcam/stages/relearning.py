"""After stage 7: the trained U-Net learns the user's corrections, and keeps what it knew elsewhere."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from milcam.io.files import Record
from milcam.io.images import Pixels
from milcam.io.packs import Tiles
from milcam.lessons.augment import relight
from milcam.lessons.corrected import corrected_patches
from milcam.lessons.crops import anywhere, crop
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device
from milcam.nets.network import Network
from milcam.nets.training import train
from milcam.settings.stages import Schedule
from milcam.study.manifest import Sample

CROP, CORRECTED_CROPS, KNOWN_CROPS = 96, 6, 6
LEARNING_RATE = 0.0003
CORRECTED_WEIGHT = 4.0


def relearn(
    network: Network,
    tiles: Tiles,
    samples: Sequence[Sample],
    steps: int,
    seed: int,
    device: Device,
    checkpoint: Checkpoint,
) -> list[Record]:
    """Train in place. It always starts from the network that saw no correction, so a withdrawn one leaves no trace."""
    if not (patches := corrected_patches(samples, tiles.site.scale, CROP, seed, device.threads)):
        return []
    schedule = Schedule(rounds=(steps,), learning_rate=LEARNING_RATE, averaging=0.98)
    return train(network, Corrections(patches, tiles, device), schedule, seed, device, checkpoint)


class Corrections:
    """Corrected pixels teach what the user said, and all others what the network itself said before."""

    def __init__(self, patches: Sequence[Pixels], tiles: Tiles, device: Device) -> None:
        self._patches, self._tiles, self._device = patches, tiles, device
        self.steps_per_epoch = -(-len(patches) // CORRECTED_CROPS)

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        self._teacher = teacher.eval()

    def batch(self, step: int, rng: Generator) -> Pixels:
        crops = []
        for patch in (self._patches[number] for number in rng.integers(len(self._patches), size=CORRECTED_CROPS)):
            top, left = rng.integers(len(patch) - CROP + 1, size=2)
            crops.append(
                np.rot90(patch[top : top + CROP, left : left + CROP], int(rng.integers(4)))[:: rng.choice([-1, 1])]
            )
        for tile in (self._tiles.all[number] for number in rng.integers(len(self._tiles.all), size=KNOWN_CROPS)):
            (pixels,) = crop([self._tiles.pixels], anywhere(tile, rng), CROP, rng)
            crops.append(np.pad(pixels, ((0, 0), (0, 0), (0, 2))))
        return np.stack(crops)

    def loss(self, network: Network, batch: Pixels) -> Tensor:
        layers = self._device.images(batch)
        crops, root, soil = layers[:, :3].contiguous(memory_format=torch.channels_last), layers[:, 3], layers[:, 4]
        network.eval()  # these crops are too few and too odd to give batch statistics
        with self._device.autocast():
            with torch.no_grad():
                known = self._teacher(crops).sigmoid()
            logits = network(relight(crops))
        said = (root + soil).clamp(max=1)
        return functional.binary_cross_entropy_with_logits(
            logits, (root + (1 - said) * known).clamp(max=1), 1 + (CORRECTED_WEIGHT - 1) * said
        )
