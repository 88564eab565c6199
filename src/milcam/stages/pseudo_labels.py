"""Stage 6: MIL-CAM's attention maps (Eq. 1), cut by Otsu's threshold in each root bag."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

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
from milcam.settings.stages import PseudoLabels
from milcam.stages.milcam import LinearModel


def attention_maps(
    network: Network, model: LinearModel, level: int | str, images: Iterable[Pixels], device: Device
) -> Iterator[Scores]:
    """The log-odds of Eq. 1."""
    return score_images(network, images, device, lambda batch: _attention(network.features(batch, level), model, batch))


def classifier_and_attention_maps(
    network: Network, model: LinearModel, level: int | str, images: Iterable[Pixels], device: Device
) -> Iterator[Scores]:
    """As two channels, from one pass."""

    def head(batch: Tensor) -> Tensor:
        maps = network.levels(batch)
        return torch.stack([network.own_logits(maps, batch), _attention(maps[level], model, batch)], dim=3)

    return score_images(network, images, device, head)


def write_pseudo_labels(
    network: Network,
    model: LinearModel,
    level: int | str,
    tiles: Tiles,
    settings: PseudoLabels,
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


def _attention(features: Tensor, model: LinearModel, images: Tensor) -> Tensor:
    weights = torch.from_numpy(model.weights.astype(np.float32)).to(features.device)
    # Weighting and enlarging are both linear, so only the one weighted map need be enlarged.
    with torch.autocast(features.device.type, enabled=False):
        return enlarged(features.float().permute(0, 2, 3, 1) @ weights + model.bias, images)
