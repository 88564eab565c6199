"""The paper's two lessons, which show bags and tiles whole."""

from typing import Protocol

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional
from torch.utils.checkpoint import checkpoint as recomputed

from milcam.io.images import Pixels
from milcam.io.packs import Pack, Tile, Tiles, as_bags
from milcam.nets.device import Device
from milcam.nets.network import Network
from milcam.nets.training import epoch_order
from milcam.settings.stages import Classifier, Unet


class WholeBags:
    """Each bag's label, through the average of its deepest features (Eq. 2). Root and soil bags take turns.

    Otherwise the commoner label would be the first thing learned, and often the last.
    """

    def __init__(self, tiles: Tiles, settings: Classifier, seed: int, device: Device) -> None:
        bags = as_bags(tiles.for_classifier)
        self._by_label = [[bag for bag in bags if bag[0].is_root == is_root] for is_root in (False, True)]
        self._pixels, self._settings, self._seed, self._device = tiles.pixels, settings, seed, device
        self.steps_per_epoch = -(-len(bags) // settings.batch_size)

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        """Every round is the same."""

    def batch(self, step: int, rng: Generator) -> list[tuple[list[Pixels], bool]]:
        turn, bags = _turn(self._settings.flips, rng), []
        for place in _places(step, self._settings.batch_size):
            alike = self._by_label[place % 2]
            bags.append(alike[epoch_order(place // 2, len(alike), self._seed)])
        return [([turned(self._pixels.read(tile), turn) for tile in bag], bag[0].is_root) for bag in bags]

    def loss(self, network: Network, batch: list[tuple[list[Pixels], bool]]) -> Tensor:
        network.eval()  # batch norm must keep its stored means: those of one tile would erase what is averaged
        labels = self._device.tensor(np.array([is_root for _, is_root in batch], np.int64))
        logits = [whole_bag_logits(network, bag, self._device) for bag, _ in batch]
        return functional.cross_entropy(torch.stack(logits), labels)


def whole_bag_logits(network: Network, bag: list[Pixels], device: Device) -> Tensor:
    """The soil and root logits of one bag's tiles together."""

    def tile_logits(pixels: Pixels) -> Tensor:
        with device.autocast():
            return network.bag_logits(network.encoder(device.images(pixels[None])))[0]

    if len(bag) == 1:
        return tile_logits(bag[0])
    # The head is linear, so tiles can be averaged after it, and only one need be in memory at a time.
    weighted = [recomputed(tile_logits, tile, use_reentrant=False) * tile.size for tile in bag]
    return torch.stack(weighted).sum(dim=0) / sum(tile.size for tile in bag)


class PixelLabels(Protocol):
    tiles: Tiles
    settings: Unet
    device: Device
    current: Pack

    def renew(self, round_index: int, teacher: Network) -> None: ...

    def loss(self, logits: Tensor, masks: Tensor) -> Tensor: ...


class WholeTiles:
    """Each tile's pixel labels of the current round (Algorithm 2)."""

    def __init__(self, labels: PixelLabels, seed: int) -> None:
        self._labels, self._seed, self._settings = labels, seed, labels.settings
        self.steps_per_epoch = -(-len(labels.tiles.for_unet) // labels.settings.batch_size)

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        self._labels.renew(round_index, teacher)

    def batch(self, step: int, rng: Generator) -> list[tuple[Pixels, Pixels]]:
        """Pixels and labels, stacked by size."""
        tiles, turn = self._labels.tiles, _turn(self._settings.flips, rng)
        by_size: dict[tuple[int, int], list[Tile]] = {}
        for place in _places(step, self._settings.batch_size):
            tile = tiles.for_unet[epoch_order(place, len(tiles.for_unet), self._seed)]
            by_size.setdefault((tile.height, tile.width), []).append(tile)

        def stacked(pack: Pack, alike: list[Tile]) -> Pixels:
            return np.stack([turned(pack.read(tile), turn) for tile in alike])

        return [(stacked(tiles.pixels, alike), stacked(self._labels.current, alike)) for alike in by_size.values()]

    def loss(self, network: Network, batch: list[tuple[Pixels, Pixels]]) -> Tensor:
        device = self._labels.device
        with device.autocast():
            logits = torch.cat([network(device.images(pixels)).flatten() for pixels, _ in batch])
        return self._labels.loss(logits, torch.cat([device.tensor(masks).flatten() for _, masks in batch]).float())


def turned(pixels: Pixels, turn: int) -> Pixels:
    """One of a tile's eight turns and mirror images, of which 0 is the tile itself."""
    return np.rot90(pixels[::-1] if turn >= 4 else pixels, turn % 4)


def _turn(flips: bool, rng: Generator) -> int:
    return int(rng.integers(8)) if flips else 0


def _places(step: int, size: int) -> range:
    return range(step * size, (step + 1) * size)
