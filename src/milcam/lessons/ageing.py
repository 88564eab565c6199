"""Real roots faded and browned inside their own outline, so that a season's young roots teach its old ones."""

import torch
from torch import Tensor
from torch.nn import functional

from milcam.lessons.drawing import blotches, uniform

FAINTEST = 0.25  # of a root's contrast
BROWN = (0.3, -0.5, -1.2)


def age(crops: Tensor, masks: Tensor, known: Tensor, soil: Tensor, share: float) -> Tensor:
    """Unevenly along each root. The grain of `soil` shows through in its place."""
    covered = functional.max_pool2d((masks + 1 - known)[:, None], 2, ceil_mode=True)
    covered = _enlarged((1.5 * _neighbourly(covered)).clamp(max=1), crops)
    bare = 1.002 - covered
    ground = _smoothed(crops * bare) / _smoothed(bare)
    own_grain = (((crops - ground) ** 2 * bare).mean(dim=(1, 2, 3)) / bare.mean(dim=(1, 2, 3))).sqrt()
    grain = soil - _smoothed(soil)
    grain = grain * (own_grain / (grain.std(dim=(1, 2, 3)) + 1e-4)).view(-1, 1, 1, 1)
    kept = (uniform(FAINTEST, 1, crops) * (1 + 0.3 * blotches(crops, 5))).clamp(0.1, 1)
    tint = torch.tensor(BROWN, device=crops.device).view(1, 3, 1, 1) * uniform(-0.04, 0.04, crops).relu()
    aged = torch.lerp(ground, crops, kept) + 0.8 * (1 - kept**2).sqrt() * grain + tint * masks[:, None]
    return torch.lerp(crops, aged, covered * (uniform(0, 1, crops) < share)).clamp(0, 1)


def _smoothed(maps: Tensor) -> Tensor:
    return _enlarged(_neighbourly(functional.avg_pool2d(maps, 8, ceil_mode=True)), maps)


def _neighbourly(maps: Tensor) -> Tensor:
    return functional.avg_pool2d(maps, 3, 1, 1, count_include_pad=False)


def _enlarged(maps: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(maps, like.shape[2:], mode="bilinear")
