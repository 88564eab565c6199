"""After stage 7: the trained U-Net learns the user's corrections, and keeps what it knew elsewhere."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.random import default_rng

from milcam.io.files import Record
from milcam.io.images import Pixels, Scores
from milcam.io.packs import Pack, Tiles, label_pack
from milcam.lessons.corrected import CorrectedCrops, corrected_patches, taught
from milcam.lessons.crops import some_tiles
from milcam.lessons.doubt import with_doubt
from milcam.lessons.mixed import Labelled, MixedCrops
from milcam.masks.finding import steadied, sure_roots
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device
from milcam.nets.inference import score_images
from milcam.nets.network import Network
from milcam.nets.training import follow, train
from milcam.settings.stages import Unet
from milcam.stages.leniency import fit_to_bags
from milcam.stages.teacher import WEIGHED_PIXELS
from milcam.study.manifest import Sample

REHEARSED_PIXELS = 6_000_000  # of root bags, and again of the season
RATE_SHARE = 0.5  # of the U-Net's own learning rate
KEPT_SHARE = 0.3  # of the earlier weights: a few corrections would otherwise undo roots that they do not show


def relearn(
    network: Network,
    tiles: Tiles,
    season: Tiles,
    samples: Sequence[Sample],
    settings: Unet,
    seed: int,
    device: Device,
    checkpoint: Checkpoint,
) -> list[Record]:
    """Train in place. It always starts from the network that saw no correction, so a withdrawn one leaves no trace."""
    if not (patches := corrected_patches(samples, tiles.site.scale, settings.crop, seed, device.threads)):
        return []
    earlier = OwnLabels(copy.deepcopy(network), tiles, season, settings, device)
    own = earlier.of([np.ascontiguousarray(patch[..., :3]) for patch in patches])
    patches = [taught(patch, labels, tiles.root_width) for patch, labels in zip(patches, own, strict=True)]
    rate = RATE_SHARE * settings.learning_rate
    settings = settings.but(rounds=[settings.relearning_steps], unit="steps", learning_rate=rate)
    rehearsal = MixedCrops(tiles, lambda *_: earlier.packed(checkpoint.folder), settings, device)
    curve = train(network, CorrectedCrops(rehearsal, patches, device), settings, seed, device, checkpoint)
    follow(network, earlier.network, 1 - KEPT_SHARE)
    return curve


class OwnLabels:
    """What a network finds stands for all that the user left as it was."""

    def __init__(self, network: Network, tiles: Tiles, season: Tiles, settings: Unet, device: Device) -> None:
        self.network, self._width, self._device, rng = network, tiles.root_width, device, default_rng(0)
        self._chosen = {
            source: some_tiles([tile for tile in source.for_unet if tile.is_root], REHEARSED_PIXELS, rng)
            for source in (tiles, season)
        }
        self._even, self._least_evidence, roots = settings.even, settings.least_evidence, self._chosen[tiles]
        if settings.threshold == "auto":
            self._even = fit_to_bags(
                lambda pack, own: self._scores(map(pack.read, own)),
                self._scores(map(tiles.pixels.read, roots)),
                len(roots),
                tiles,
                season,
                settings.false_cost,
                WEIGHED_PIXELS,
                rng,
            )

    def of(self, images: Sequence[Pixels]) -> Iterator[Pixels]:
        for image, logits in zip(images, self._scores(images), strict=True):
            found = sure_roots(logits, self._width, self._even, self._least_evidence)
            yield with_doubt(image, logits, found, self._even, self._width)

    def packed(self, scratch: Path) -> list[Labelled]:
        labelled = []
        for number, (source, chosen) in enumerate(self._chosen.items()):
            with label_pack(path := scratch / f"labels-{number}.bin", source.all) as store:
                for tile, own in zip(chosen, self.of([source.pixels.read(tile) for tile in chosen]), strict=True):
                    store(tile, own)
            labels = Pack(path, 1)
            labelled += [Labelled(tile, source.pixels, labels) for tile in chosen]
        return labelled

    def _scores(self, images: Iterable[Pixels]) -> Iterator[Scores]:
        return (steadied(logits, self._width) for logits in score_images(self.network, images, self._device))
