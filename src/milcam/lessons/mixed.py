"""The default U-Net's lesson: real crops with their labels, plain soil, and drawn roots with their exact edges."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from milcam.io.images import Pixels
from milcam.io.packs import Pack, Tile, Tiles
from milcam.lessons.ageing import age
from milcam.lessons.augment import blend_into_soil, degrade, relight, stretch, vary_soil
from milcam.lessons.crops import SoilCrops, Spot, anywhere, crop
from milcam.lessons.doubt import DOUBTFUL, FALSE_ALARM, ROOT
from milcam.lessons.drawing import draw_roots
from milcam.lessons.losses import pixel_loss
from milcam.nets.device import Device
from milcam.nets.network import Network
from milcam.settings.stages import Unet

PIXELS_PER_SPOT, MOST_SPOTS_PER_TILE = 100, 30
AIMED_SHARE = 0.8  # of the real crops; the others fall anywhere
ZOOM_CHANCE, ZOOMS = 0.6, (0.7, 1.6)
DRAWN_ON_REAL = 0.4  # the share of drawn crops on real ones, whose ground may be unlike any soil bag's


class Labelled(NamedTuple):
    tile: Tile
    pixels: Pack
    labels: Pack


class Batch(NamedTuple):
    real: Pixels  # aimed at roots, then those to draw on
    labels: Pixels
    soil: Pixels | None  # plain, then to draw on, then to age and blend with


Labeller = Callable[[int, Network, Generator], Sequence[Labelled]]


class MixedCrops:
    def __init__(self, tiles: Tiles, labeller: Labeller, settings: Unet, device: Device) -> None:
        self._tiles, self._labeller, self._settings, self._device = tiles, labeller, settings, device
        self._soil = SoilCrops(tiles, tiles.for_unet, settings) if settings.drawn_crops else None
        self._on_real = round(DRAWN_ON_REAL * settings.drawn_crops)
        self.steps_per_epoch = -(-len(tiles.for_unet) // settings.batch_size)

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        self._labelled = list(self._labeller(round_index, teacher, rng))
        self._spots: list[tuple[Labelled, Spot]] = []
        for own in self._labelled:
            places = np.flatnonzero(np.isin(own.labels.read(own.tile), (ROOT, FALSE_ALARM)))
            for place in rng.choice(places, min(-(-len(places) // PIXELS_PER_SPOT), MOST_SPOTS_PER_TILE)):
                self._spots.append((own, Spot(own.tile, *divmod(int(place), own.tile.width))))
        if self._soil:
            self._soil.find_false_alarms(teacher, self._device, rng)
        else:
            # Drawn crops bring the soil tiles in. Without them, the real crops must.
            first = self._labelled[0]
            self._labelled += [first._replace(tile=tile) for tile in self._tiles.for_unet if not tile.is_root]

    def batch(self, step: int, rng: Generator) -> Batch:
        settings = self._settings
        aims = [AIMED_SHARE if self._soil else 0.5] * settings.batch_size + [0.0] * self._on_real
        pixels, labels = map(np.stack, zip(*(self._real_crop(aim, rng) for aim in aims), strict=True))
        count = settings.soil_crops + settings.drawn_crops - self._on_real + settings.batch_size
        return Batch(pixels, labels, self._soil.take(count, rng) if self._soil else None)

    def loss(self, network: Network, batch: Batch) -> Tensor:
        settings, crops, labels = self._settings, self._device.images(batch.real), self._device.tensor(batch.labels)
        parts = [((labels[..., 0] == ROOT).float(), (labels[..., 0] != DOUBTFUL).float())]
        if batch.soil is not None:
            crops, parts = self._with_soil(crops, *parts[0], stretch(self._device.images(batch.soil)))
        crops = degrade(relight(crops)) if settings.degrade else relight(crops)
        with self._device.autocast():
            logits = network(crops.contiguous(memory_format=torch.channels_last))
        losses = [
            pixel_loss(own, masks, settings.root_weight, settings.dice_weight, known)
            for own, (masks, known) in zip(logits.split([len(masks) for masks, _ in parts]), parts, strict=True)
        ]
        return torch.stack(losses).mean()

    def _real_crop(self, aim: float, rng: Generator) -> list[Pixels]:
        if self._spots and rng.random() < aim:
            own, spot = self._spots[rng.integers(len(self._spots))]
        else:
            own = self._labelled[rng.integers(len(self._labelled))]
            spot = anywhere(own.tile, rng)
        zoom = math.exp(rng.uniform(*np.log(ZOOMS))) if self._soil and rng.random() < ZOOM_CHANCE else 1.0
        return crop([own.pixels, own.labels], spot, self._settings.crop, rng, zoom)

    def _with_soil(
        self, crops: Tensor, masks: Tensor, known: Tensor, soil: Tensor
    ) -> tuple[Tensor, list[tuple[Tensor, Tensor]]]:
        """All crops, and the masks and known pixels of the real and of the drawn ones."""
        settings, real = self._settings, self._settings.batch_size
        plain, varied = soil[: settings.soil_crops], vary_soil(soil[settings.soil_crops :])
        ground, spare = torch.cat([crops[real:], varied[real:]]), varied[:real]
        painted, exact = draw_roots(ground, self._tiles.root_width, self._tiles.site.dark_share, settings.brown_share)
        aged = age(crops[:real], masks[:real], known[:real], spare, settings.aged_share)
        # Plain soil is treated as real crops are. Without it, a margin that is once taken for a root stays one.
        taught = blend_into_soil(torch.cat([aged, plain]), soil.roll(1, dims=0)[-real - len(plain) :])
        under = _padded(masks[real:], len(exact), 0), _padded(known[real:], len(exact), 1)
        parts = [
            (_padded(masks[:real], len(taught), 0), _padded(known[:real], len(taught), 1)),
            (torch.maximum(exact, under[0]), torch.maximum(exact, under[1])),
        ]
        return torch.cat([taught, painted]), parts


def _padded(maps: Tensor, count: int, value: float) -> Tensor:
    return torch.cat([maps, maps.new_full((count - len(maps), *maps.shape[1:]), value)])
