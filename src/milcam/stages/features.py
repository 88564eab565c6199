"""Stage 3: the classifier's features, for a few random pixels of each level in each bag. No full map is stored."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.random import Generator, default_rng
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from milcam.io.packs import Tile, Tiles, as_bags
from milcam.nets.device import Device
from milcam.nets.sight import Sight
from milcam.parallel import progress
from milcam.settings.stages import Features
from milcam.stages.bags import GREEN_LEVELS, Instances, first_per_level


def bag_candidates(
    sight: Sight, tiles: Tiles, chosen: Sequence[Tile], settings: Features, seed: int, device: Device
) -> Instances:
    bags = as_bags(chosen)
    return Instances.joined(
        [
            _bag_candidates(sight, tiles, bag, settings, device, default_rng([seed, bag[0].bag]))
            for bag in progress(bags, "Extracting features", len(bags))
        ]
    )


def features_at(maps: Tensor, pixels: NDArray[np.intp], shape: tuple[int, int]) -> Tensor:
    """What bilinear enlargement of C x h x w maps to `shape` would give at these flat pixel indices."""
    rows, columns = np.unravel_index(pixels, shape)
    places = np.stack([(columns + 0.5) / shape[1], (rows + 0.5) / shape[0]], axis=1) * 2 - 1
    grid = torch.from_numpy(places).to(maps.device, torch.float32)[None, None]
    return functional.grid_sample(maps[None].float(), grid, padding_mode="border", align_corners=False)[0, :, 0].T


@torch.no_grad()
def _bag_candidates(
    sight: Sight, tiles: Tiles, bag: Sequence[Tile], settings: Features, device: Device, rng: Generator
) -> Instances:
    """Keep the pixels with the smallest random keys, which is a uniform draw over the whole bag, tile by tile."""
    parts, all_keys, count = [], [], settings.candidates
    for tile in bag:
        pixels = tiles.pixels.read(tile)
        with device.autocast():
            logits, maps = sight(device.images(pixels[None]))
        scores = logits.cpu().numpy().ravel() if sight.network.architecture.decoder else None
        keys = rng.random(tile.height * tile.width)
        order = np.argsort(keys)
        levels: list[NDArray[Any]] = [pixels[..., 1].ravel()]
        if settings.score_levels and scores is not None:
            levels.append(GREEN_LEVELS + _score_level(scores, settings.score_levels))
        for level in levels:
            chosen = order[first_per_level(level[order], count)]
            vectors = (
                torch.cat([features_at(own[0], chosen, (tile.height, tile.width)) for own in maps], 1).cpu().numpy()
            )
            prior = np.full(len(chosen), np.nan, np.float32) if scores is None else scores[chosen]
            labels = np.full(len(chosen), tile.bag), np.full(len(chosen), tile.is_root)
            parts.append(Instances(vectors, *labels, level[chosen].astype(np.int16), prior))
            all_keys.append(keys[chosen])
    by_key = Instances.joined(parts).take(np.argsort(np.concatenate(all_keys)))
    return by_key.take(first_per_level(by_key.level, count))


def _score_level(scores: NDArray[np.float32], levels: int) -> NDArray[np.int16]:
    return np.asarray((scores.clip(-8, 7.99) + 8) * (levels / 16), np.int16)
