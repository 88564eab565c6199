"""A superpixel's descriptor: the mean over it of a network's maps, enlarged to the frame."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from milcam.io.images import Pixels, resize
from milcam.nets.device import Device
from milcam.nets.light_unet import timm_model
from milcam.parallel import progress
from milcam.settings.tracking import Descriptors
from milcam.track.arrays import Indices, Stored, Values, appending
from milcam.track.superpixels import averaging

FRAMES_FOR_PCA, PLACES_FOR_PCA = 16, 8000
GPU_BATCH = 16
DEPTHS = (0.5, 0.75, 1.0)  # of the transformer's blocks, after which its tokens are taken
SHORT, MOST_FINER = 24, 4  # fewer frames share out this many frames' patches, up to this many times as many each
MAP_CHANNELS = 32  # are also kept as maps, for objects thinner than a superpixel

Describer = Callable[[Pixels], Tensor]  # frames x height x width x 3 to frames x channels x rows x columns


def transformer_maps(
    settings: Descriptors, frame_count: int, weights: Path | None, seed: int, device: Device
) -> Describer:
    torch.manual_seed(seed)
    model = timm_model(settings.encoder, weights, "tracking.features.encoder", dynamic_img_size=True)
    model = model.eval().to(device.target)
    if not device.is_gpu:
        model.to(device.precision)  # or autocast would convert the weights for every frame
        for block in model.blocks:
            block.attn.fused_attn &= device.precision == torch.float32  # the fused kernel gains nothing from bfloat16
    mean, deviation = (
        torch.tensor(model.pretrained_cfg[key], device=device.target).view(1, 3, 1, 1) for key in ("mean", "std")
    )
    blocks = sorted({round(depth * len(model.blocks)) - 1 for depth in DEPTHS})
    patch, patches = model.patch_embed.patch_size[0], settings.patches * np.clip(SHORT / frame_count, 1, MOST_FINER)

    def describe(frames: Pixels) -> Tensor:
        images = (device.images(in_patches(frames, patches, patch)) - mean) / deviation
        tokens = model.forward_intermediates(images, indices=blocks, norm=True, intermediates_only=True)
        return torch.cat([functional.normalize(maps.float()) for maps in tokens], dim=1)

    return describe


def in_patches(frames: Pixels, count: float, side: int) -> Pixels:
    """Resized to about `count` whole patches."""
    scale = math.sqrt(count / math.prod(frames.shape[1:3]))
    shape = tuple(side * max(1, round(length * scale)) for length in frames.shape[1:3])
    return np.stack([resize(frame, shape) for frame in frames])


def write_features(
    frames: Stored, labels: Stored, describer: Describer, dimensions: int | None, device: Device, files: Any
) -> None:
    """The principal components are found on a few frames first, so that no other frame's full maps are kept."""

    def described(indices: Sequence[int]) -> Iterator[Tensor]:
        size = GPU_BATCH if device.is_gpu else 1
        for start in range(0, len(indices), size):
            with torch.no_grad(), device.autocast():
                batch = describer(frames[indices[start : start + size]])
            yield from batch.float().permute(0, 2, 3, 1)

    spread = np.unique(np.linspace(0, len(frames) - 1, FRAMES_FOR_PCA).astype(int)).tolist()
    firsts = dict(zip(spread, progress(described(spread), "Describing a few frames", len(spread)), strict=True))
    reduced = _reduction(torch.cat([maps.flatten(0, 1) for maps in firsts.values()]), dimensions)
    others = described([index for index in range(len(frames)) if index not in firsts])
    with appending(files.features) as add_features, appending(files.maps) as add_maps:
        for index in progress(range(len(frames)), "Describing superpixels", len(frames)):
            maps = reduced(firsts.pop(index) if index in firsts else next(others)).cpu().numpy()
            add_features(mean_over_superpixels(maps, labels[index]))
            add_maps(maps[None, ..., :MAP_CHANNELS])


def _reduction(sample: Tensor, dimensions: int | None) -> Callable[[Tensor], Tensor]:
    mean = sample.mean(dim=0)
    if not dimensions:
        return lambda maps: maps - mean
    centred = sample[torch.randperm(len(sample))[:PLACES_FOR_PCA]] - mean
    components = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :dimensions]
    return lambda maps: (maps - mean) @ components


def mean_over_superpixels(maps: Values, labels: Indices) -> Values:
    """Enlarging and averaging are both linear, so their product is taken first and no enlarged map is ever made."""
    weights = averaging(labels) @ _enlarging(maps.shape[:2], labels.shape)
    return np.asarray(weights @ maps.reshape(-1, maps.shape[2]), np.float32)


@cache
def _enlarging(small: tuple[int, ...], large: tuple[int, ...]) -> sparse.csc_array:
    rows, columns = (
        sparse.csr_array(functional.interpolate(torch.eye(few)[None], many, mode="linear")[0].T.numpy())
        for few, many in zip(small, large, strict=True)
    )
    return sparse.kron(rows, columns, format="csc")
