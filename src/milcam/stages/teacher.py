"""Between the U-Net's rounds: MIL-CAM, refitted to the bags, and the U-Net at another scale vote on the next labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from milcam.io.images import Scores
from milcam.io.maps import PLAIN_SOIL
from milcam.io.packs import Pack, Tile, Tiles, label_pack
from milcam.lessons.crops import some_tiles
from milcam.lessons.doubt import DOUBTFUL, FALSE_ALARM, with_doubt
from milcam.lessons.mixed import Labelled
from milcam.masks.finding import steadied, sure_roots
from milcam.nets.device import Device
from milcam.nets.network import Network
from milcam.nets.sight import Sight
from milcam.nets.voting import View, voted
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
SECOND_VIEW = View(0.707, (0, 1))
SURROUNDINGS = 30  # in root widths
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
        roots, season = (
            some_tiles([tile for tile in source.for_unet if tile.is_root], RELABELLED_PIXELS, rng)
            for source in (self.tiles, self.season)
        )
        maps = list(vote(self.tiles.pixels, roots))
        usual = float(np.median([_unrest(logits, width).mean() for logits in maps]))

        def calmed(logits: Scores) -> Scores:
            return steadied(logits - CALMING * (_unrest(logits, width) - usual).clip(0), width)

        def score(pack: Pack, tiles: Sequence[Tile]) -> Iterator[Scores]:
            return map(calmed, vote(pack, tiles))

        maps, even, cost = list(map(calmed, maps)), self.settings.even, self.settings.false_cost
        if self.settings.threshold == "auto":
            even = fit_to_bags(score, maps, len(maps), self.tiles, self.season, cost, WEIGHED_PIXELS, rng)
        return [
            *self._stored(self.tiles, roots, maps, even, scratch / "roots.bin"),
            *self._stored(self.season, season, score(self.season.pixels, season), even, scratch / "season.bin"),
        ]

    def _stored(
        self, source: Tiles, tiles: Sequence[Tile], maps: Iterable[Scores], even: float, path: Path
    ) -> list[Labelled]:
        with label_pack(path, source.all) as store:
            for tile, logits in zip(tiles, maps, strict=True):
                found = sure_roots(logits, source.root_width, even, self.settings.least_evidence)
                labels = with_doubt(source.pixels.read(tile), logits, found, even, source.root_width)
                if source is self.season and not found.any():
                    labels[labels == DOUBTFUL] = FALSE_ALARM  # or smears, once suspected, would grow into roots
                store(tile, labels)
        stored = Pack(path, 1)
        return [Labelled(tile, source.pixels, stored) for tile in tiles]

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
            second = voted(network, map(pack.read, tiles), self.device, [SECOND_VIEW])
            for own, other in progress(zip(first, second, strict=True), "Relabelling", len(tiles)):
                yield (own + other) / np.float32(2)

        return vote


def _unrest(logits: Scores, root_width: float) -> Scores:
    """The mean log-odds around each pixel, with roots counting little. Smears and scratches raise it."""
    side = round(SURROUNDINGS * root_width) | 1
    return np.asarray(cv2.blur(logits.clip(PLAIN_SOIL, -2), (side, side)), np.float32)
