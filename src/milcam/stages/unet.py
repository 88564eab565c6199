"""Stage 7: train the U-Net on the pseudo-labels, then on its own (Algorithm 2). Or on true masks, if asked."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from milcam.io.files import Record
from milcam.io.images import Mask, Pixels, Scores
from milcam.io.packs import Pack, Tile, Tiles, as_bags, label_pack
from milcam.lessons.augment import blend_into_soil, degrade, magnify, relight, vary_soil
from milcam.lessons.crops import SoilCrops, Spot, anywhere, crop, score_tiles
from milcam.lessons.drawing import draw_roots
from milcam.lessons.losses import pixel_loss
from milcam.lessons.whole import WholeTiles
from milcam.masks.cuts import cut_unet
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device
from milcam.nets.network import Network
from milcam.nets.paper_unet import standardise
from milcam.nets.training import train
from milcam.parallel import progress
from milcam.settings.stages import Unet

PIXELS_PER_SPOT = 150
MOST_SPOTS_PER_TILE = 30
AIMED_SHARE = 0.8  # of the real crops; the others fall anywhere in a root tile


def train_unet(
    network: Network,
    tiles: Tiles,
    first_labels: Path,
    settings: Unet,
    supervision: str,
    seed: int,
    device: Device,
    checkpoint: Checkpoint,
) -> list[Record]:
    if supervision == "masks":
        # The drawn roots' share of each batch goes to real crops, and the labels never change.
        real = settings.batch_size + settings.drawn_crops
        settings = settings.but(rounds=[settings.mask_length], batch_size=real, drawn_crops=0)
    standardise(network.encoder, map(tiles.pixels.read, tiles.for_classifier))
    labels = Labels(tiles, first_labels, checkpoint.folder / "labels.bin", settings, device)
    lesson = WholeTiles(labels, seed) if settings.lesson == "whole_tiles" else MixedCrops(labels)
    return train(network, lesson, settings, seed, device, checkpoint)


def next_labels(maps: Sequence[Scores], first: Sequence[Mask], settings: Unet, root_width: float) -> Sequence[Mask]:
    """One root bag's new labels. If the U-Net finds no root in it, it falls back on its first labels."""
    masks = [cut_unet(logits, settings, root_width) for logits in maps]
    return masks if any(mask.any() for mask in masks) else first


class Labels:
    """The pixel labels of the current round."""

    def __init__(self, tiles: Tiles, first: Path, scratch: Path, settings: Unet, device: Device) -> None:
        self.tiles, self.settings, self.device = tiles, settings, device
        self.root_tiles = [tile for tile in tiles.for_unet if tile.is_root]
        self.current = self._first = Pack(first, 1)
        self._scratch = scratch

    def renew(self, round_index: int, teacher: Network) -> Iterator[tuple[Tile, Mask]]:
        """Yield each root tile with all that was found in it, which includes what was then judged to be soil."""
        if not round_index:
            yield from ((tile, self._first_mask(tile)) for tile in self.root_tiles)
            return
        bags = as_bags(self.root_tiles)
        scored = score_tiles(teacher, self.tiles, self.root_tiles, self.device)
        with label_pack(self._scratch, self.tiles.all) as store:
            for bag in progress(bags, "Relabelling", len(bags)):
                maps, first = list(islice(scored, len(bag))), [self._first_mask(tile) for tile in bag]
                masks = next_labels(maps, first, self.settings, self.tiles.root_width)
                for tile, mask, logits in zip(bag, masks, maps, strict=True):
                    store(tile, mask)
                    yield tile, mask | (logits > 0)
        self.current = Pack(self._scratch, 1)

    def loss(self, logits: Tensor, masks: Tensor) -> Tensor:
        return pixel_loss(logits, masks, self.settings.root_weight, self.settings.dice_weight)

    def _first_mask(self, tile: Tile) -> Mask:
        return self._first.read(tile)[..., 0] > 0


class MixedCrops:
    """Real crops with their pseudo-labels, beside drawn roots, whose exact edges keep the roots from swelling."""

    def __init__(self, labels: Labels) -> None:
        self._labels, self._tiles, self._device = labels, labels.tiles, labels.device
        self._size, self._real, self._drawn = (
            labels.settings.crop,
            labels.settings.batch_size,
            labels.settings.drawn_crops,
        )
        self._soil = SoilCrops(self._tiles, self._tiles.for_unet, labels.settings) if self._drawn else None
        self._plain = labels.settings.soil_crops
        self._spots: list[Spot] = []
        self.steps_per_epoch = -(-len(self._tiles.for_unet) // self._real)

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        self._spots = []
        for tile, found in self._labels.renew(round_index, teacher):
            places = np.flatnonzero(found)
            for place in rng.choice(places, min(-(-len(places) // PIXELS_PER_SPOT), MOST_SPOTS_PER_TILE)):
                self._spots.append(Spot(tile, *divmod(int(place), tile.width)))
        if self._soil:
            self._soil.find_false_alarms(teacher, self._device, rng)

    def batch(self, step: int, rng: Generator) -> tuple[Pixels, Pixels, Pixels | None]:
        # Drawn crops bring the soil tiles in. Without them, the real crops must.
        among = self._labels.root_tiles if self._soil else self._tiles.for_unet
        aimed = AIMED_SHARE if self._soil else 0.5
        spots = [
            self._spots[rng.integers(len(self._spots))]
            if self._spots and rng.random() < aimed
            else anywhere(among[rng.integers(len(among))], rng)
            for _ in range(self._real)
        ]
        pixels, masks = zip(
            *(crop([self._tiles.pixels, self._labels.current], spot, self._size, rng) for spot in spots), strict=True
        )
        if not self._soil:
            return np.stack(pixels), np.stack(masks), None
        # Soil treated exactly as the real crops are. Without it, a margin that is once taken for a root stays one.
        plain = list(self._soil.take(self._plain, rng)) if self._plain else []
        crops, labels = np.stack([*pixels, *plain]), np.stack([*masks, *[np.zeros_like(masks[0])] * self._plain])
        return crops, labels, self._soil.take(self._drawn + len(crops), rng)

    def loss(self, network: Network, batch: tuple[Pixels, Pixels, Pixels | None]) -> Tensor:
        crops, masks = self._device.images(batch[0]), [self._device.tensor(batch[1])[..., 0].float()]
        if batch[2] is not None:
            soil = vary_soil(self._device.images(batch[2]))
            looks = self._tiles.root_width, self._tiles.site.dark_share, self._labels.settings.brown_share
            painted, exact = draw_roots(soil[: self._drawn], *looks)
            crops, masks[0] = magnify(crops, masks[0])
            crops = torch.cat([blend_into_soil(crops, soil[self._drawn :]), painted])
            masks.append(exact)
        crops = degrade(relight(crops)) if self._labels.settings.degrade else relight(crops)
        with self._device.autocast():
            logits = network(crops.contiguous(memory_format=torch.channels_last))
        parts = zip(logits.split([len(mask) for mask in masks]), masks, strict=True)
        return torch.stack([self._labels.loss(*part) for part in parts]).mean()
