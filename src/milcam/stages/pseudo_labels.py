"""Stage 6: MIL-CAM's attention maps (Eq. 1), cut by Otsu's threshold in each root bag."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from milcam.io.images import Pixels, Scores
from milcam.io.packs import Tiles, as_bags, label_pack
from milcam.masks.cuts import cut_attention
from milcam.nets.device import Device
from milcam.nets.inference import score_images
from milcam.nets.network import Network, enlarged
from milcam.parallel import progress, threaded
from milcam.stages.milcam import LinearModel


def attention_maps(
    network: Network, model: LinearModel, level: int | str, images: Iterable[Pixels], device: Device
) -> Iterator[Scores]:
    """The log-odds of Eq. 1."""
    return score_images(network, images, device, attention_head(network, model, level, device))


def attention_head(
    network: Network, model: LinearModel, level: int | str, device: Device
) -> Callable[[Tensor], Tensor]:
    weights = device.tensor(model.weights.astype(np.float32))

    def head(images: Tensor) -> Tensor:
        features = network.features(images, level).float().permute(0, 2, 3, 1)
        # Weighting and enlarging are both linear, so only the one weighted map need be enlarged.
        with torch.autocast(device.target.type, enabled=False):
            return enlarged(features @ weights + model.bias, images)

    return head


def write_pseudo_labels(
    network: Network,
    model: LinearModel,
    level: int | str,
    tiles: Tiles,
    settings: Mapping[str, Any],
    device: Device,
    path: Path,
) -> None:
    bags = as_bags([tile for tile in tiles.for_unet if tile.is_root])
    pixels = threaded(tiles.pixels.read, [tile for bag in bags for tile in bag], 1)
    maps = attention_maps(network, model, level, pixels, device)
    with label_pack(path, tiles.all) as store:
        for bag in progress(bags, "Labelling root bags", len(bags)):
            masks = cut_attention(list(islice(maps, len(bag))), settings, tiles.root_width)
            for tile, mask in zip(bag, masks, strict=True):
                store(tile, mask)
