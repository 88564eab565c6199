"""Stage 2: learn to tell root bags from soil bags (Eq. 2), and, by default, drawn roots from the soil under them."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional
from torch.utils.checkpoint import checkpoint as recomputed

from milcam.io.files import Record
from milcam.io.images import Pixels
from milcam.io.packs import Tile, Tiles, as_bags
from milcam.lessons.augment import relight, vary_soil
from milcam.lessons.crops import SoilCrops, Spot, crop, strongest_spots
from milcam.lessons.drawing import draw_roots
from milcam.lessons.losses import pixel_loss, pooled_logits
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device
from milcam.nets.network import Network, new_network
from milcam.nets.paper_unet import standardise
from milcam.nets.training import Lesson, epoch_order, train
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


class WholeBags:
    """The paper's lesson: each bag's label, through the average of its deepest features."""

    def __init__(self, tiles: Tiles, settings: Classifier, seed: int, device: Device) -> None:
        self._pixels, self._bags = tiles.pixels, as_bags(tiles.for_classifier)
        self._batch_size, self._seed, self._device = settings.batch_size, seed, device
        self.steps_per_epoch = -(-len(self._bags) // self._batch_size)

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        """Every round is the same."""

    def batch(self, step: int, rng: Generator) -> list[tuple[list[Pixels], bool]]:
        places = range(step * self._batch_size, (step + 1) * self._batch_size)
        bags = [self._bags[epoch_order(place, len(self._bags), self._seed)] for place in places]
        return [([self._pixels.read(tile) for tile in bag], bag[0].is_root) for bag in bags]

    def loss(self, network: Network, batch: list[tuple[list[Pixels], bool]]) -> Tensor:
        def tile_logits(pixels: Pixels) -> Tensor:
            with self._device.autocast():
                return network.bag_logits(network.encoder(self._device.images(pixels[None])))[0]

        def bag_logits(bag: list[Pixels]) -> Tensor:
            if len(bag) == 1:
                return tile_logits(bag[0])
            # The head is linear, so tiles can be averaged after it, and only one need be in memory at a time.
            weighted = [recomputed(tile_logits, tile, use_reentrant=False) * tile.size for tile in bag]
            return torch.stack(weighted).sum(dim=0) / sum(tile.size for tile in bag)

        labels = self._device.tensor(np.array([is_root for _, is_root in batch], np.int64))
        return functional.cross_entropy(torch.stack([bag_logits(bag) for bag, _ in batch]), labels)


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
