"""Where networks run, and in what precision."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from milcam.errors import InputError
from milcam.io.images import Pixels
from milcam.nets.gpus import NO_GPU, diagnosis, may_use_a_gpu, slurm_gave_a_gpu
from milcam.nets.pace import fit_threads


@dataclass(frozen=True)
class Device:
    target: torch.device
    precision: torch.dtype
    threads: int
    shares_cores: bool = False

    @property
    def is_gpu(self) -> bool:
        return self.target.type == "cuda"

    def keep_pace(self) -> None:
        if self.shares_cores and not self.is_gpu:
            fit_threads(self.threads)

    def autocast(self) -> torch.autocast:
        mixed = self.precision != torch.float32
        return torch.autocast(self.target.type, self.precision if mixed else None, enabled=mixed)

    def images(self, batch: Pixels) -> Tensor:
        """N x H x W x 3 bytes become channels-last floats in 0-1. Bytes travel, being a quarter the size."""
        return self.tensor(batch).permute(0, 3, 1, 2) / 255

    def tensor(self, array: np.ndarray) -> Tensor:
        host = torch.from_numpy(np.require(array, requirements=["C", "W"]))
        return host.pin_memory().to(self.target, non_blocking=True) if self.is_gpu else host

    def __str__(self) -> str:
        name = torch.cuda.get_device_name(self.target) if self.is_gpu else f"CPU, {self.threads} threads"
        return f"{name}, {str(self.precision).removeprefix('torch.')}"


def choose_device(request: str = "auto", mixed_precision: bool = True, threads: int | None = None) -> Device:
    if threads:
        torch.set_num_threads(threads)
    if request != "cpu" and _use_gpu(request):
        torch.backends.cudnn.benchmark = True
        target = torch.device("cuda")
        half = torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    else:
        # Emulated bfloat16 is far slower than float32.
        target, half = torch.device("cpu"), torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    return Device(target, half if mixed_precision else torch.float32, torch.get_num_threads())


def _use_gpu(request: str) -> bool:
    allotted = slurm_gave_a_gpu()
    expected = allotted or request == "cuda"
    # PyTorch calls a GPU unavailable also when its driver is too old, and hours on the CPU would follow.
    if not (expected or (torch.version.cuda and may_use_a_gpu(request)) or torch.cuda.is_available()):
        return False
    try:
        torch.ones(1, device="cuda").add(1).item()
    except (RuntimeError, AssertionError) as error:
        if not expected and NO_GPU.search(str(error)):
            return False
        who = "Slurm gave this job a GPU" if allotted else "device is 'cuda'" if expected else "There is a GPU"
        cause = diagnosis(str(error), torch.version.cuda, torch.cuda.get_arch_list(), _card())
        raise InputError(
            f"{who}, but PyTorch {torch.__version__} cannot use it: {cause}\n--config device=cpu runs without it."
        ) from None
    return True


def _card() -> tuple[str, int] | None:
    try:
        card = torch.cuda.get_device_properties(0)
    except (RuntimeError, AssertionError):
        return None
    return card.name, 10 * card.major + card.minor
