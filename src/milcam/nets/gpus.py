"""Whether a GPU is in play, and why PyTorch cannot use it, known without importing PyTorch."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

SLURM_VARIABLES = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE")
DRIVER_FILES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))  # Linux, and Linux under Windows
HIDDEN = ("", "-1", "NoDevFiles")  # the last is Slurm's, for a job that has no GPU
NO_GPU = re.compile("no NVIDIA driver|No CUDA GPUs")
OLDER_BUILD = (
    "Use the build for older cards and drivers: --config older_gpu=true with --profile slurm, "
    "or else `pip install torch==2.7.1 torchvision==0.22.1`."
)


def slurm_gave_a_gpu() -> bool:
    return any(os.environ.get(variable) for variable in SLURM_VARIABLES)


def may_use_a_gpu(request: str) -> bool:
    is_in_sight = any(map(Path.exists, DRIVER_FILES)) and os.environ.get("CUDA_VISIBLE_DEVICES") not in HIDDEN
    return request == "cuda" or (request == "auto" and (slurm_gave_a_gpu() or is_in_sight))


def diagnosis(error: str, cuda: str | None, built_for: Sequence[str], card: tuple[str, int] | None) -> str:
    """The cause and the remedy. `card` is its name and compute capability, as in 70, where the driver tells them."""
    if cuda is None:
        return "this build is for the CPU alone. Install a CUDA build of torch and torchvision."
    if "driver on your system is too old" in error:
        remedy = OLDER_BUILD if int(cuda.partition(".")[0]) > 12 else "Update the driver."
        return f"the NVIDIA driver is too old for its CUDA {cuda}. {remedy}"
    oldest = min((int(re.sub(r"\D", "", name)) for name in built_for), default=0)
    if card and (card[1] < oldest or "no kernel image" in error):
        remedy = OLDER_BUILD if card[1] < oldest else "Install a newer build of torch and torchvision."
        return f"this build leaves out the {card[0]}, whose compute capability is {card[1] / 10}. {remedy}"
    return f"{error.splitlines()[0].rstrip('.')}. See what `nvidia-smi` says on this machine."
