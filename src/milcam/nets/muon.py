"""Muon (Jordan et al. 2024): a layer's step is made orthogonal, so rare directions are learned as fast as any.

Faint roots are such a direction. timm's Muon always works in bfloat16, which most laptops only emulate, and PyTorch's
takes no convolutions.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

QUINTIC = (3.4445, -4.775, 2.0315)  # takes every singular value to about 1 in a few iterations
ITERATIONS = 4
ADAM_STEP = 0.2  # the usual size of Adam's step, so that one learning rate serves both
DECAY = 0.05
HEAD_FILTERS = 8


class Muon(torch.optim.AdamW):
    """Biases, scales and the heads are left to Adam."""

    def __init__(self, weights: Iterable[nn.Parameter], rate: float, momentum: float, precision: torch.dtype) -> None:
        super().__init__(weights, rate, betas=(momentum, 0.999), weight_decay=0, foreach=True)
        self._precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        rate, (momentum, _) = group["lr"], group["betas"]
        for filters in (
            own for own in group["params"] if own.ndim == 4 and len(own) > HEAD_FILTERS and own.grad is not None
        ):
            state = self.state[filters]
            if not state:
                state.update(step=torch.zeros(()), velocity=torch.zeros_like(filters))
            ahead = filters.grad.lerp(state["velocity"].lerp_(filters.grad, 1 - momentum), momentum).flatten(1)
            change = orthogonalised(ahead, self._precision).view(filters.shape)
            filters.mul_(1 - rate * DECAY).sub_(change, alpha=rate * ADAM_STEP * max(ahead.shape) ** 0.5)
            filters.grad = None
        super().step()


def orthogonalised(matrix: Tensor, precision: torch.dtype) -> Tensor:
    """By Newton-Schulz iteration, which needs only matrix products."""
    linear, cubic, quintic = QUINTIC
    matrix = (matrix / (matrix.norm() + 1e-12)).to(precision)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
