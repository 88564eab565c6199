"""Between the U-Net's rounds: MIL-CAM, refitted to the bags, and the U-Net at another scale vote on the next labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from milcam.io.images import Pixels, Scores, rescale, resize
from milcam.io.packs import Pack, Tile, Tiles, label_pack
from milcam.lessons.crops import some_tiles
from milcam.lessons.doubt import DOUBTFUL, FALSE_ALARM, with_doubt
from milcam.lessons.mixed import Labelled
from milcam.masks.cuts import without_weak_pieces
from milcam.masks.finding import find_roots, steadied, unrest, usual_sureness
from milcam.nets.device import Device
from milcam.nets.inference import score_images
from milcam.nets.network import Network
from milcam.nets.sight import Sight
from milcam.parallel import progress
from milcam.settings.stages import Features, Milcam, Unet
from milcam.stages.bags import sample_bags
from milcam.stages.features import bag_candidates
from milcam.stages.leniency import TileScorer, fit_to_bags
from milcam.stages.milcam import fit_milcam
from milcam.stages.pseudo_labels import attention_maps

RELABELLED_PIXELS = 9_000_000  # of root bags, and again of the season, in each round
REFITTED_PIXELS = 3_000_000  # of each label
WEIGHED_PIXELS = 4_000_000  # of training soil, and again of held-out soil
SECOND_SCALE = 0.707
CAUTION = 1.0  # a false label does more harm than a doubtful root
CALMING = 2.0  # where smears raise all scores, a root must pass by this multiple of the rise


@dataclass(frozen=True)
class Teacher:
    tiles: Tiles
    season: Tiles
    weights: Path | None  # the pretrained encoder's
    features: Features
    milcam: Milcam
    settings: Unet
    device: Device

    def relabel(self, network: Network, rng: Generator, scratch: Path) -> list[Labelled]:
        vote, width = self._refitted(network, rng), self.tiles.root_width
        sources = self.tiles, self.season
        chosen = [
            some_tiles([tile for tile in own.for_unet if tile.is_root], RELABELLED_PIXELS, rng) for own in sources
        ]
        raw = [list(vote(own.pixels, tiles)) for own, tiles in zip(sources, chosen, strict=True)]
        usual = float(np.median([unrest(logits, width).mean() for logits in raw[0]]))

        def calmed(maps: Iterable[Scores]) -> list[Scores]:
            return [steadied(logits - CALMING * (unrest(logits, width) - usual).clip(0), width) for logits in maps]

        maps, even = list(map(calmed, raw)), self.settings.even
        if self.settings.threshold == "auto":
            cost = self.settings.false_cost
            even = fit_to_bags(
                lambda pack, tiles: calmed(vote(pack, tiles)),
                maps[0],
                len(maps[0]),
                *sources,
                cost,
                WEIGHED_PIXELS,
                rng,
            )
        labelled = []
        for number, (source, tiles, scores) in enumerate(zip(sources, chosen, maps, strict=True)):
            with label_pack(path := scratch / f"labels-{number}.bin", source.all) as store:
                for tile, logits in zip(tiles, scores, strict=True):
                    found = find_roots(logits, width, even, usual_sureness(even) + CAUTION)
                    found = without_weak_pieces(found, logits, width, self.settings.least_evidence, even)
                    labels = with_doubt(source.pixels.read(tile), logits, found, even, width)
                    if source is self.season and not found.any():
                        labels[labels == DOUBTFUL] = FALSE_ALARM  # with no sure root, the tile is a soil bag
                    store(tile, labels)
            labels = Pack(path, 1)
            labelled += [Labelled(tile, source.pixels, labels) for tile in tiles]
        return labelled

    def _refitted(self, network: Network, rng: Generator) -> TileScorer:
        sight = Sight(network, self.features, self.weights, self.device)
        bags = [
            tile
            for is_root in (True, False)
            for tile in some_tiles([own for own in self.tiles.for_unet if own.is_root == is_root], REFITTED_PIXELS, rng)
        ]
        candidates = bag_candidates(sight, self.tiles, bags, self.features, int(rng.integers(2**31)), self.device)
        model, _ = fit_milcam(sample_bags(candidates, 1, rng), self.milcam, rng)

        def vote(pack: Pack, tiles: Sequence[Tile]) -> Iterator[Scores]:
            first = attention_maps(sight, model, map(pack.read, tiles), self.device)
            second = score_images(network, (_turned_and_shrunk(pack.read(tile)) for tile in tiles), self.device)
            for own, other in progress(zip(first, second, strict=True), "Relabelling", len(tiles)):
                yield (own + resize(other, own.shape)[::-1, ::-1]) / np.float32(2)

        return vote


def _turned_and_shrunk(pixels: Pixels) -> Pixels:
    return rescale(np.ascontiguousarray(pixels[::-1, ::-1]), SECOND_SCALE)
