"""Stage 2: learn to tell root bags from soil bags (Eq. 2), and, by default, drawn roots from the soil under them."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from milcam.io.files import Record
from milcam.io.images import Pixels
from milcam.io.packs import Tile, Tiles
from milcam.lessons.augment import relight, vary_soil
from milcam.lessons.crops import SoilCrops, Spot, crop, strongest_spots
from milcam.lessons.drawing import draw_roots
from milcam.lessons.losses import pixel_loss, pooled_logits
from milcam.lessons.whole import WholeBags
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device
from milcam.nets.network import Network, new_network
from milcam.nets.paper_unet import standardise
from milcam.nets.training import Lesson, train
from milcam.settings.stages import Classifier

POOLED_LENGTH = 20  # a root bag is taken to hold at least this many pixels of root length


def train_classifier(
    tiles: Tiles, weights: Path | None, settings: Classifier, seed: int, device: Device, checkpoint: Checkpoint
) -> tuple[Network, list[Record]]:
    on_crops = settings.lesson == "crops"
    network = new_network(settings, weights, seed, decoder=on_crops)
    standardise(network.encoder, map(tiles.pixels.read, tiles.for_classifier))
    lesson: Lesson = PrimedCrops(tiles, settings, device) if on_crops else WholeBags(tiles, settings, seed, device)
    return network, train(network, lesson, settings, seed, device, checkpoint)


class PrimedCrops:
    """Drawn roots, and from the second round each bag's label, through the crop that looks most like a root."""

    def __init__(self, tiles: Tiles, settings: Classifier, device: Device) -> None:
        self._tiles, self._settings, self._device = tiles, settings, device
        self._soil = SoilCrops(tiles, tiles.for_classifier, settings)
        self._roots: list[Tile] = [tile for tile in tiles.for_classifier if tile.is_root]
        self._witnesses: list[Spot] = []
        self.steps_per_epoch = -(-len(tiles.for_classifier) // settings.batch_size)

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        if round_index:
            self._soil.find_false_alarms(teacher, self._device, rng)
            spots = strongest_spots(teacher, self._tiles, self._roots, self._device, rng)
            # A bag whose best spot is weak may be labelled wrongly, and would teach that soil is root.
            trusted = max(1, round(len(spots) * self._settings.trusted_share))
            self._witnesses = sorted(spots, key=lambda spot: -spot.score)[:trusted]

    def batch(self, step: int, rng: Generator) -> Pixels:
        """Soil to draw on, then plain soil, then as many root crops."""
        pairs = self._settings.bag_pairs if self._witnesses else 0
        spots = [self._witnesses[rng.integers(len(self._witnesses))] for _ in range(pairs)]
        roots = [crop([self._tiles.pixels], spot, self._settings.crop, rng)[0] for spot in spots]
        return np.stack([*self._soil.take(self._settings.batch_size + pairs, rng), *roots])

    def loss(self, network: Network, batch: Pixels) -> Tensor:
        crops, drawn, weights = self._device.images(batch), self._settings.batch_size, self._settings.loss
        painted, masks = draw_roots(vary_soil(crops[:drawn]), self._tiles.root_width, self._tiles.site.dark_share)
        crops = relight(torch.cat([painted, crops[drawn:]])).contiguous(memory_format=torch.channels_last)
        with self._device.autocast():
            maps = network.encoder(crops)
            logits, averaged = network.pixel_logits(maps, crops), network.bag_logits(maps)
        loss: Tensor = weights.drawn * pixel_loss(logits[:drawn], masks)
        if pairs := (len(crops) - drawn) // 2:
            labels = torch.arange(2 * pairs, device=crops.device) // pairs
            pooled = pooled_logits(logits[drawn:], round(POOLED_LENGTH * self._tiles.root_width))
            loss = loss + weights.pooled * functional.binary_cross_entropy_with_logits(pooled, labels.float())
            loss = loss + weights.averaged * functional.cross_entropy(averaged[drawn:], labels)
        return loss
