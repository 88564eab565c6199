"""Stage 7: train the U-Net on the pseudo-labels, then on its own (Algorithm 2). Or on true masks, if asked."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.random import Generator
from torch import Tensor

from milcam.io.files import Record
from milcam.io.images import Mask, Scores
from milcam.io.packs import Pack, Tile, Tiles, as_bags, label_pack
from milcam.lessons.crops import score_tiles
from milcam.lessons.doubt import ROOT
from milcam.lessons.losses import pixel_loss
from milcam.lessons.mixed import Labelled, MixedCrops
from milcam.lessons.whole import WholeTiles
from milcam.masks.cuts import cut_unet
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device
from milcam.nets.network import Network
from milcam.nets.paper_unet import standardise
from milcam.nets.training import Lesson, train
from milcam.parallel import progress
from milcam.settings.stages import Unet

Relabeller = Callable[[Network, Generator, Path], Sequence[Labelled]]


def train_unet(
    network: Network,
    tiles: Tiles,
    first_labels: Path,
    settings: Unet,
    supervision: str,
    seed: int,
    device: Device,
    checkpoint: Checkpoint,
    relabel: Relabeller | None = None,
) -> list[Record]:
    """A lesson of crops takes its later labels from `relabel`, and without one keeps its first."""
    if supervision == "masks":
        # The drawn roots' share of each batch goes to real crops, and the labels never change.
        real = settings.batch_size + settings.drawn_crops
        settings = settings.but(rounds=[settings.mask_length], batch_size=real, drawn_crops=0)
    standardise(network.encoder, map(tiles.pixels.read, tiles.for_classifier))

    def labelled(round_index: int, teacher: Network, rng: Generator) -> Sequence[Labelled]:
        if round_index and relabel:
            return relabel(teacher, rng, checkpoint.folder)
        first = Pack(first_labels, 1)
        return [Labelled(tile, tiles.pixels, first) for tile in tiles.for_unet if tile.is_root]

    lesson: Lesson = (
        WholeTiles(Labels(tiles, first_labels, checkpoint.folder / "labels.bin", settings, device), seed)
        if settings.lesson == "whole_tiles"
        else MixedCrops(tiles, labelled, settings, device)
    )
    return train(network, lesson, settings, seed, device, checkpoint)


def next_labels(maps: Sequence[Scores], first: Sequence[Mask], settings: Unet, root_width: float) -> Sequence[Mask]:
    """One root bag's new labels. If the U-Net finds no root in it, it falls back on its first labels."""
    masks = [cut_unet(logits, settings, root_width) for logits in maps]
    return masks if any(mask.any() for mask in masks) else first


class Labels:
    """The whole tiles' labels of the current round."""

    def __init__(self, tiles: Tiles, first: Path, scratch: Path, settings: Unet, device: Device) -> None:
        self.tiles, self.settings, self.device = tiles, settings, device
        self.root_tiles = [tile for tile in tiles.for_unet if tile.is_root]
        self.current = self._first = Pack(first, 1)
        self._scratch = scratch

    def renew(self, round_index: int, teacher: Network) -> None:
        if not round_index:
            return
        bags = as_bags(self.root_tiles)
        scored = score_tiles(teacher, self.tiles, self.root_tiles, self.device)
        with label_pack(self._scratch, self.tiles.all) as store:
            for bag in progress(bags, "Relabelling", len(bags)):
                maps, first = list(islice(scored, len(bag))), [self._first_mask(tile) for tile in bag]
                masks = next_labels(maps, first, self.settings, self.tiles.root_width)
                for tile, mask in zip(bag, masks, strict=True):
                    store(tile, mask)
        self.current = Pack(self._scratch, 1)

    def loss(self, logits: Tensor, masks: Tensor) -> Tensor:
        return pixel_loss(logits, (masks == ROOT).float(), self.settings.root_weight, self.settings.dice_weight)

    def _first_mask(self, tile: Tile) -> Mask:
        return np.equal(self._first.read(tile)[..., 0], ROOT)
