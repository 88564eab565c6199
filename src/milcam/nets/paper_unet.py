"""The paper's U-Net: two padded 3x3 convolutions a level, no batch norm, Xavier-normal weights."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


class PaperEncoder(nn.Module):
    def __init__(self, width: int, levels: int) -> None:
        super().__init__()
        self.channels = [width * 2**level for level in range(levels)]
        self.strides = [2**level for level in range(levels)]
        self.blocks = nn.ModuleList(_double_convolution(*pair) for pair in pairwise([3, *self.channels]))

    def level_module(self, level: int) -> nn.Module:
        return self.blocks[level - 1]

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = [self.blocks[0](images)]
        for block in list(self.blocks)[1:]:
            maps.append(block(functional.max_pool2d(maps[-1], 2, padding=_pool_padding(maps[-1]))))
        return maps


class PaperDecoder(nn.Module):
    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        self.channels = channels[0]
        upward = list(pairwise(reversed(channels)))
        self.enlargers = nn.ModuleList(_xavier(nn.ConvTranspose2d(deep, fine, 2, stride=2)) for deep, fine in upward)
        self.blocks = nn.ModuleList(_double_convolution(2 * fine, fine) for _, fine in upward)

    def forward(self, maps: Sequence[Tensor]) -> Tensor:
        merged = maps[-1]
        for enlarge, block, skip in zip(self.enlargers, self.blocks, reversed(maps[:-1]), strict=True):
            pad = _pool_padding(skip)
            enlarged = enlarge(merged)[..., pad : pad + skip.shape[2], pad : pad + skip.shape[3]]
            merged = block(torch.cat([skip, enlarged], dim=1))
        return merged


def _pool_padding(features: Tensor) -> int:
    """Pad both axes when either is odd. That is what turns 720x510 into the paper's 46x33."""
    return int(features.shape[2] % 2 or features.shape[3] % 2)


def _double_convolution(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        _xavier(nn.Conv2d(inputs, outputs, 3, padding=1)),
        nn.ReLU(inplace=True),
        _xavier(nn.Conv2d(outputs, outputs, 3, padding=1)),
        nn.ReLU(inplace=True),
    )


def _xavier(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Module:
    nn.init.xavier_normal_(layer.weight)
    if layer.bias is not None:
        nn.init.zeros_(layer.bias)
    return layer
