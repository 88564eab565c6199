"""The paper's U-Net: two padded 3x3 convolutions a level, and no batch norm.

Without batch norm, it learns only if the signal keeps its size from level to level. So it starts from He-normal
weights, and its input is standardised.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from milcam.io.images import Pixels


class PaperEncoder(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, levels: int) -> None:
        super().__init__()
        self.channels = [width * 2**level for level in range(levels)]
        self.strides = [2**level for level in range(levels)]
        self.blocks = nn.ModuleList(_double_convolution(*pair) for pair in pairwise([3, *self.channels]))
        self.register_buffer("mean", torch.zeros(1, 3, 1, 1))
        self.register_buffer("deviation", torch.ones(1, 3, 1, 1))
        self.register_load_state_dict_pre_hook(_unstandardised_unless_stored)

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = [self.blocks[0]((images - self.mean) / self.deviation)]
        for block in list(self.blocks)[1:]:
            maps.append(block(functional.max_pool2d(maps[-1], 2, padding=_pool_padding(maps[-1]))))
        return maps


class PaperDecoder(nn.Module):
    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        self.channels = channels[0]
        upward = list(pairwise(reversed(channels)))
        self.enlargers = nn.ModuleList(_he_normal(nn.ConvTranspose2d(*pair, 2, stride=2)) for pair in upward)
        self.blocks = nn.ModuleList(_double_convolution(2 * fine, fine) for _, fine in upward)

    def forward(self, maps: Sequence[Tensor]) -> Tensor:
        merged = maps[-1]
        for enlarge, block, skip in zip(self.enlargers, self.blocks, reversed(maps[:-1]), strict=True):
            pad = _pool_padding(skip)
            enlarged = enlarge(merged)[..., pad : pad + skip.shape[2], pad : pad + skip.shape[3]]
            merged = block(torch.cat([skip, enlarged], dim=1))
        return merged


def standardise(encoder: nn.Module, images: Iterable[Pixels]) -> None:
    """Centre and scale each colour by these images, each counted once. A timm encoder keeps its own numbers."""
    if isinstance(encoder, PaperEncoder):
        means, deviations = np.array([cv2.meanStdDev(image) for image in images]).swapaxes(0, 1)[..., None]
        deviation = np.sqrt((deviations**2).mean(axis=0) + means.var(axis=0))
        encoder.mean.copy_(torch.from_numpy(means.mean(axis=0) / 255))
        encoder.deviation.copy_(torch.from_numpy(deviation.clip(min=1) / 255))


def _unstandardised_unless_stored(encoder: PaperEncoder, stored: dict[str, Tensor], prefix: str, *_: object) -> None:
    """Some models of format 1 were trained on colours in 0-1, and hold neither number."""
    stored.setdefault(prefix + "mean", torch.zeros_like(encoder.mean))
    stored.setdefault(prefix + "deviation", torch.ones_like(encoder.deviation))


def _pool_padding(features: Tensor) -> int:
    """Pad both axes when either is odd. That is what turns 720x510 into the paper's 46x33."""
    return int(features.shape[2] % 2 or features.shape[3] % 2)


def _double_convolution(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        _he_normal(nn.Conv2d(inputs, outputs, 3, padding=1)),
        nn.ReLU(inplace=True),
        _he_normal(nn.Conv2d(outputs, outputs, 3, padding=1)),
        nn.ReLU(inplace=True),
    )


def _he_normal(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Module:
    # An enlarged pixel has one input a channel, and no ReLU follows it.
    variance = 1 / layer.in_channels if layer.transposed else 2 / layer.weight[0].numel()
    nn.init.normal_(layer.weight, std=variance**0.5)
    if layer.bias is not None:
        nn.init.zeros_(layer.bias)
    return layer
