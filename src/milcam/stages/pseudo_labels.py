"""Stage 6: MIL-CAM's attention maps (Eq. 1), cut by Otsu's threshold in each root bag."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from milcam.io.images import Pixels, Scores
from milcam.io.packs import Tiles, as_bags, label_pack
from milcam.lessons.doubt import with_doubt
from milcam.masks.cuts import cut_attention
from milcam.nets.device import Device
from milcam.nets.inference import score_images
from milcam.nets.network import enlarged
from milcam.nets.sight import Sight
from milcam.parallel import progress, threaded
from milcam.settings.stages import PseudoLabels
from milcam.stages.milcam import LinearModel

FIRST_EVEN = -1.5  # in log-odds. The first labels miss the most, so they doubt widely


def attention_maps(sight: Sight, model: LinearModel, images: Iterable[Pixels], device: Device) -> Iterator[Scores]:
    """The log-odds of Eq. 1."""
    return score_images(sight.network, images, device, lambda batch: _both(sight, model, batch)[1])


def classifier_and_attention_maps(
    sight: Sight, model: LinearModel, images: Iterable[Pixels], device: Device
) -> Iterator[Scores]:
    """As two channels, from one pass."""
    return score_images(sight.network, images, device, lambda batch: torch.stack(_both(sight, model, batch), dim=3))


def write_pseudo_labels(
    sight: Sight, model: LinearModel, tiles: Tiles, settings: PseudoLabels, device: Device, path: Path
) -> None:
    bags, width = as_bags([tile for tile in tiles.for_unet if tile.is_root]), tiles.root_width
    pixels = threaded(tiles.pixels.read, [tile for bag in bags for tile in bag], 1)
    scored = attention_maps(sight, model, pixels, device)
    with label_pack(path, tiles.all) as store:
        for bag in progress(bags, "Labelling root bags", len(bags)):
            maps = list(islice(scored, len(bag)))
            for tile, logits, mask in zip(bag, maps, cut_attention(maps, settings, width), strict=True):
                store(
                    tile,
                    with_doubt(tiles.pixels.read(tile), logits, mask, FIRST_EVEN, width) if settings.doubt else mask,
                )


def _both(sight: Sight, model: LinearModel, images: Tensor) -> tuple[Tensor, Tensor]:
    own, maps = sight(images)
    weights = torch.from_numpy(model.weights.astype(np.float32)).to(own.device).split([each.shape[1] for each in maps])
    attention = own * model.corrects + model.bias
    # Weighting and enlarging are both linear, so only the weighted maps need be enlarged.
    with torch.autocast(own.device.type, enabled=False):
        for features, part in zip(maps, weights, strict=True):
            attention = attention + enlarged(features.float().permute(0, 2, 3, 1) @ part, images)
    return own, attention
