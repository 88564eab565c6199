"""A superpixel's descriptor: the mean over it of a network's maps, enlarged to the frame."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from sklearn.decomposition import PCA
from torch import Tensor
from torch.nn import functional

from milcam.io.images import Pixels, resize
from milcam.nets.device import Device
from milcam.nets.light_unet import timm_model
from milcam.parallel import progress
from milcam.settings.tracking import Descriptors
from milcam.track.arrays import Indices, Values
from milcam.track.superpixels import Superpixels, averaging

FRAMES_FOR_PCA = 24
GPU_BATCH = 16
DEPTHS = (0.75, 1.0)  # of the transformer's blocks, after which its tokens are taken

Describer = Callable[[Pixels], Tensor]  # frames x height x width x 3 to frames x channels x rows x columns


def transformer_maps(settings: Descriptors, weights: Path | None, seed: int, device: Device) -> Describer:
    torch.manual_seed(seed)
    model = timm_model(settings.encoder, weights, "tracking.features.encoder", dynamic_img_size=True)
    model = model.eval().to(device.target)
    mean, deviation = (
        torch.tensor(model.pretrained_cfg[key], device=device.target).view(1, 3, 1, 1) for key in ("mean", "std")
    )
    blocks, patch = [round(depth * len(model.blocks)) - 1 for depth in DEPTHS], model.patch_embed.patch_size[0]

    def describe(frames: Pixels) -> Tensor:
        scale = math.sqrt(settings.patches / math.prod(frames.shape[1:3]))
        shape = tuple(patch * max(1, round(side * scale)) for side in frames.shape[1:3])
        images = (device.images(np.stack([resize(frame, shape) for frame in frames])) - mean) / deviation
        tokens = model.forward_intermediates(images, indices=blocks, norm=True, intermediates_only=True)
        return torch.cat([functional.normalize(maps.float()) for maps in tokens], dim=1)

    return describe


def describe_superpixels(
    frames: Pixels, superpixels: Superpixels, describer: Describer, dimensions: int | None, device: Device
) -> Values:
    """The principal components are found on a few frames first, so that no frame's full descriptors are kept."""

    def described(chosen: Indices) -> list[Values]:
        with torch.no_grad(), device.autocast():
            maps = describer(frames[chosen]).float().cpu().numpy()
        return [mean_over_superpixels(*pair) for pair in zip(maps, superpixels.labels[chosen], strict=True)]

    def batches(indices: Indices) -> list[Indices]:
        size = GPU_BATCH if device.is_gpu else 1
        return [indices[start : start + size] for start in range(0, len(indices), size)]

    spread = np.unique(np.linspace(0, len(frames) - 1, FRAMES_FOR_PCA).astype(np.int32))
    firsts = [rows for batch in batches(spread) for rows in described(batch)]
    sample = np.concatenate(firsts)
    reduce: Callable[[Values], Values] = np.asarray
    if dimensions:
        reduce = PCA(min(dimensions, *sample.shape), svd_solver="covariance_eigh").fit(sample).transform
    results = dict(zip(spread, map(reduce, firsts), strict=True))
    others = batches(np.setdiff1d(np.arange(len(frames), dtype=np.int32), spread))
    for batch in progress(others, "Describing superpixels", len(others)):
        results.update(zip(batch, map(reduce, described(batch)), strict=True))
    return np.concatenate([results[index] for index in sorted(results)], dtype=np.float32)


def mean_over_superpixels(maps: Values, labels: Indices) -> Values:
    """Enlarging and averaging are both linear, so their product is taken first and no enlarged map is ever made."""
    rows, columns = (
        sparse.csr_array(functional.interpolate(torch.eye(few)[None], many, mode="linear")[0].T.numpy())
        for few, many in zip(maps.shape[1:], labels.shape, strict=True)
    )
    weights = averaging(labels) @ sparse.kron(rows, columns, format="csr")
    return np.asarray(weights @ maps.reshape(len(maps), -1).T, np.float32)
