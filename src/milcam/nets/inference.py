"""Tiled inference with PyTorch."""

from collections.abc import Callable, Iterable, Iterator

import torch
from torch import Tensor, nn

from milcam.io.images import Pixels, Scores
from milcam.nets.device import Device
from milcam.nets.network import Network
from milcam.nets.windows import CPU_BATCH_PIXELS, CPU_WINDOW, GPU_BATCH_PIXELS, GPU_WINDOW, score_in_windows


def on_device(network: nn.Module, device: Device) -> None:
    network.to(device.target, memory_format=torch.channels_last)  # type: ignore[call-overload]


def score_images(
    network: Network,
    images: Iterable[Pixels],
    device: Device,
    head: Callable[[Tensor], Tensor] | None = None,
    window: int | None = None,
) -> Iterator[Scores]:
    """Yield each image's root log-odds, in order. `head` scores a batch in place of the network's own forward."""
    on_device(network.eval(), device)
    longest, budget = (GPU_WINDOW, GPU_BATCH_PIXELS) if device.is_gpu else (CPU_WINDOW, CPU_BATCH_PIXELS)

    def engine(batch: Pixels) -> Scores:
        with torch.no_grad(), device.autocast():
            return (head or network)(device.images(batch)).float().cpu().numpy()

    return score_in_windows(engine, images, network.stride, window or longest, budget)
