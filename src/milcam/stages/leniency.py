"""Fitting the operating point to a study's bags, for the teacher and for the delivered masks."""

import copy
import logging
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.random import Generator, default_rng
from scipy.special import expit

from milcam.io.files import Record
from milcam.io.images import Scores
from milcam.io.packs import Pack, Tile, Tiles
from milcam.lessons.crops import some_tiles
from milcam.masks.finding import steadied, usual_sureness
from milcam.masks.operating_point import LADDER, fit_threshold, hedged, length_per_pixel
from milcam.nets.windows import Scorer

TileScorer = Callable[[Pack, Sequence[Tile]], Iterable[Scores]]
FINAL_PIXELS = 15_000_000  # of each kind of bag
HELD_OUT_WEIGHT = 3  # of a held-out soil tile against a training one, which a network partly recalls


def delivered_point(scorer: Scorer, tiles: Tiles, season: Tiles, false_cost: float) -> Record:
    """The CRF's fitted settings."""

    def score(pack: Pack, chosen: Sequence[Tile]) -> Iterable[Scores]:
        return (steadied(logits, tiles.root_width) for logits in scorer(map(pack.read, chosen)))

    rng = default_rng(0)
    roots = some_tiles([tile for tile in tiles.all if tile.is_root], FINAL_PIXELS, rng)
    unseen = copy.copy(tiles)
    unseen.all = spared_soil(tiles)
    even = fit_to_bags(score, score(tiles.pixels, roots), len(roots), unseen, season, false_cost, FINAL_PIXELS, rng)
    even = hedged(even, sum(not tile.is_root for tile in (*unseen.all, *season.all)))
    return {"threshold": round(float(expit(even)), 4), "least_sureness": round(usual_sureness(even), 3)}


def spared_soil(tiles: Tiles) -> list[Tile]:
    """That of every second image. The student never sees it, or soil would seem cleaner than new soil is."""
    soil = [tile for tile in tiles.all if not tile.is_root]
    images = set(sorted({tile.image for tile in soil})[::2])
    return [tile for tile in soil if tile.image in images]


def fit_to_bags(
    score: TileScorer,
    root_maps: Iterable[Scores],
    count: int,
    tiles: Tiles,
    season: Tiles,
    false_cost: float,
    pixels: int,
    rng: Generator,
) -> float:
    """The threshold in log-odds, from the maps of `count` root tiles and from some of the soil tiles."""
    root = length_per_pixel(root_maps, [1.0] * count, tiles.root_width)
    training, held_out = (
        some_tiles([tile for tile in source.all if not tile.is_root], pixels, rng) for source in (tiles, season)
    )
    weights = [tile.likeness for tile in training] + [HELD_OUT_WEIGHT * tile.likeness for tile in held_out]
    maps = chain(score(tiles.pixels, training), score(season.pixels, held_out))
    soil = length_per_pixel(maps, weights, tiles.root_width)
    even, log = fit_threshold(root, soil, false_cost), logging.getLogger(__name__)
    found = (1e6 * np.interp(-even, -LADDER, lengths) for lengths in (root, soil))
    log.info(
        "Threshold %.3f finds %.0f px of root a megapixel in root bags, and %.0f in soil bags.", expit(even), *found
    )
    return even
