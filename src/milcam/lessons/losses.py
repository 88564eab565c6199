"""Losses on root log-odds."""

from torch import Tensor
from torch.nn import functional


def pixel_loss(
    logits: Tensor, labels: Tensor, root_weight: float = 1.0, dice_weight: float = 1.0, known: Tensor | float = 1.0
) -> Tensor:
    """Cross-entropy, with root pixels weighted, plus the soft Dice loss of the whole batch, over the known pixels."""
    weights = (1 + (root_weight - 1) * labels) * known
    total = functional.binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum")
    loss = total / weights.sum().clamp(min=1)
    if dice_weight:
        chances = logits.sigmoid() * known
        loss = loss + dice_weight * (1 - (2 * (chances * labels).sum() + 1) / ((chances + labels * known).sum() + 1))
    return loss


def pooled_logits(logits: Tensor, pixels: int) -> Tensor:
    """A crop is as root-like as its most root-like pixels."""
    flat = logits.flatten(1)
    return flat.topk(min(pixels, flat.shape[1]), sorted=False).values.mean(dim=1)
