"""Tiles whose pixels carry no training label: the season's other images, and the held-out bags."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
from numpy.random import default_rng

from milcam.io.packs import Pack, Tiles, write_index
from milcam.lessons.survey import appearance, soil_likeness
from milcam.settings.stages import Tiling
from milcam.stages.tiling import Bag, Drawn, cut_bag, pack_tiles
from milcam.study.manifest import Region, Sample, Study, shuffled

HELD_OUT_TILES = 100  # of each label


def pack_season(
    study: Study, tiles: Tiles, settings: Tiling, count: int, threads: int, index: Path, pixels: Path
) -> None:
    """Unlabelled tiles are marked for the U-Net, as bags that may hold roots. The others are the held-out ones."""
    rng, scale, drawn = default_rng(0), tiles.site.scale, []
    images = unlabelled_images(study)[:count]
    for sample in images:
        boxes = cut_bag(bag := Bag(sample, Region(None, True, sample.place)), scale, settings)
        drawn += [Drawn(bag, [boxes[own]], False, True) for own in rng.permutation(len(boxes))[: count // len(images)]]
    checked = [Bag(sample, region) for sample in study.check_samples() for region in study.regions[sample.name]]
    for is_root in (True, False):
        parts = [
            (bag, box) for bag in checked if bag.region.is_root == is_root for box in cut_bag(bag, scale, settings)
        ]
        chosen = rng.permutation(len(parts))[:HELD_OUT_TILES]
        drawn += [Drawn(parts[own][0], [parts[own][1]], False, False) for own in chosen]
    if packed := pack_tiles(drawn, scale, threads, pixels):
        # A margin looks like no labelled root tile, and is seldom worth learning from.
        pack = Pack(pixels, 3)
        roots = np.array([appearance(tiles.pixels.read(tile)) for tile in tiles.all if tile.is_root])
        votes = soil_likeness(roots, np.array([appearance(pack.read(tile)) for tile in packed]))
        weights = 0.8 * votes * len(packed) + 0.2
        packed = [replace(tile, likeness=round(float(own), 4)) for tile, own in zip(packed, weights, strict=True)]
    write_index(index, tiles.site, packed)


def unlabelled_images(study: Study) -> list[Sample]:
    """All whose labels training may not read, with tubes and dates taking turns."""
    visits = defaultdict(list)
    for sample in shuffled(study.samples):
        if sample.split in ("val", "test") or not study.regions[sample.name]:
            visits[sample.detail("tube"), sample.detail("date")].append(sample)
    return [sample for sample in chain.from_iterable(zip_longest(*visits.values())) if sample]
