"""Whether a GPU is in play, known without importing PyTorch."""

import os
from pathlib import Path

SLURM_VARIABLES = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE")
DRIVER_FILES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))  # Linux, and Linux under Windows


def slurm_gave_a_gpu() -> bool:
    return any(os.environ.get(variable) for variable in SLURM_VARIABLES)


def may_use_a_gpu(request: str) -> bool:
    return request == "cuda" or (request == "auto" and (slurm_gave_a_gpu() or any(map(Path.exists, DRIVER_FILES))))
