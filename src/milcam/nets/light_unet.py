"""The default network's parts: the first levels of a timm encoder, and a narrow decoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from milcam.errors import InputError


def timm_model(name: str, weights: Path | None, key: str, **options: Any) -> Any:
    """`key` is the config key that named it."""
    import timm  # takes seconds, and the paper's recipe never needs it

    # A name with a source prefix would make timm download or read a file.
    if ":" in name or not timm.is_model(name):
        raise InputError(f"{key}: timm has no model '{name}'. Correct the name.")
    if not weights:
        return timm.create_model(name, **options)
    try:
        return timm.create_model(name, pretrained=True, pretrained_cfg_overlay={"file": str(weights)}, **options)
    except Exception as error:  # each file format fails in its own way
        raise InputError(f"{weights}: not weights for {name} ({str(error).splitlines()[0]}). Check {key}.") from None


class TimmEncoder(nn.Module):
    body: Any
    mean: Tensor
    deviation: Tensor

    def __init__(self, name: str, levels: int) -> None:
        super().__init__()
        self._name, self._cut = name, {"features_only": True, "out_indices": tuple(range(levels))}
        self.body = timm_model(name, None, "classifier.encoder", **self._cut)
        self.channels: list[int] = self.body.feature_info.channels()
        self.strides: list[int] = self.body.feature_info.reduction()
        self.register_buffer("mean", torch.tensor(self.body.pretrained_cfg["mean"]).view(1, 3, 1, 1))
        self.register_buffer("deviation", torch.tensor(self.body.pretrained_cfg["std"]).view(1, 3, 1, 1))

    def load_pretrained(self, weights: Path) -> None:
        # The whole model refuses a file made for another; cut models take any file in silence.
        timm_model(self._name, weights, "classifier.encoder")
        self.body = timm_model(self._name, weights, "classifier.encoder", **self._cut)

    def forward(self, images: Tensor) -> list[Tensor]:
        return list(self.body((images - self.mean) / self.deviation))


class LightDecoder(nn.Module):
    """Adds narrowed skip connections instead of joining them, which keeps the fine levels cheap."""

    def __init__(self, channels: Sequence[int], width: int) -> None:
        super().__init__()
        self.channels = width
        widths = [width * 2**level for level in range(len(channels) - 1)]
        deeper = [*widths[1:], channels[-1]]
        self.from_below = nn.ModuleList(nn.Conv2d(*pair, 1) for pair in zip(deeper, widths, strict=True))
        self.from_skip = nn.ModuleList(nn.Conv2d(*pair, 1) for pair in zip(channels[:-1], widths, strict=True))
        self.blocks = nn.ModuleList(layer(size, size) for size in widths)

    def forward(self, maps: Sequence[Tensor]) -> Tensor:
        merged = maps[-1]
        for level in reversed(range(len(self.blocks))):
            skip = self.from_skip[level](maps[level])
            enlarged = functional.interpolate(self.from_below[level](merged), scale_factor=2)
            if enlarged.shape != skip.shape:  # never in a window, so the CPU graph is spared the cut
                enlarged = enlarged[..., : skip.shape[2], : skip.shape[3]]
            merged = self.blocks[level](skip + enlarged)
        return merged


def layer(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
