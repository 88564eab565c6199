"""PyTorch's threads wait for each other after every small step, so one that has lost its core stalls them all."""

import time

import torch

TRIALS, TRIAL_SECONDS = 4, 0.05
NEARLY = 0.25  # of a core


def fit_threads(most: int) -> None:
    """Use as many as there are free cores. One poor trial may be chance, and would change the rounding for nothing."""
    torch.set_num_threads(most)
    free = 1
    for _ in range(TRIALS):
        if free < most:
            free = max(free, int(_cores_given() + NEARLY))
    torch.set_num_threads(min(free, most))


def _cores_given() -> float:
    matrix, start, used = torch.ones(512, 512), time.perf_counter(), time.process_time()
    while time.perf_counter() < start + TRIAL_SECONDS:
        torch.mm(matrix, matrix)
    return (time.process_time() - used) / (time.perf_counter() - start)
