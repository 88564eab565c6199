"""Changes to batches of crops, on the training device, that leave their labels true."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from milcam.lessons.drawing import normal, uniform


def relight(crops: Tensor) -> Tensor:
    return (crops * (normal(0.15, crops) + normal(0.03, crops, 3)).exp()).clamp(0, 1)


def degrade(crops: Tensor) -> Tensor:
    """Drain colour, change contrast and exposure, blur and add noise, so that a good picture teaches a poor one."""
    mean, texture = _mean_and_texture(crops)
    crops, mix = mean + texture * normal(0.25, crops).exp(), uniform(0.05, 1, crops, 3)
    grey = (crops * mix / mix.sum(dim=1, keepdim=True)).sum(dim=1, keepdim=True)
    saturation = torch.where(uniform(0, 1, crops) < 0.25, 0.0, normal(0.25, crops).exp())
    crops = (grey + (crops - grey) * saturation) * normal(0.2, crops).exp()
    crops = _blurred(crops, torch.where(uniform(0, 1, crops) < 0.25, uniform(0.5, 2.0, crops), 0.1))
    # Drawn roots are noisy. If nothing else were, smooth soil from a noisy camera would be root.
    noise = torch.lerp(torch.randn_like(crops), torch.randn_like(crops[:, :1]), uniform(0, 1, crops))
    return (crops + noise * uniform(0, 0.04, crops) * (uniform(0, 1, crops) < 0.25)).clamp(0, 1)


def vary_soil(soil: Tensor) -> Tensor:
    """Zoom, overlay and roughen, so that a few soil images cannot be learned by heart."""
    mean, texture = _mean_and_texture(_zoomed(soil, chance=0.5, least_view=0.4))
    overlay = uniform(0, 0.8, soil) * (uniform(0, 1, soil) < 0.4) * texture.roll(1, dims=0)
    return (mean + (texture + overlay) * uniform(-0.3, 0.55, soil).exp()).clamp(0, 1)


def stretch(soil: Tensor) -> Tensor:
    """Draw some soil out along a random direction, so that a smear or a long patch is not taken for a root."""
    view = torch.where(uniform(0, 1, soil) < 0.3, 0.15 ** uniform(0.2, 1, soil), 1.0).flatten()
    angle = uniform(0, math.tau, soil).flatten() * (view < 1)
    rows = angle.cos(), -angle.sin(), 0 * view, view * angle.sin(), view * angle.cos(), 0 * view
    grid = functional.affine_grid(torch.stack(rows, dim=1).view(-1, 2, 3), list(soil.shape), align_corners=False)
    return functional.grid_sample(soil, grid, padding_mode="reflection", align_corners=False)


def blend_into_soil(crops: Tensor, soil: Tensor) -> Tensor:
    """Fade real roots into other soil, so that the clear ones teach the faint ones."""
    kept = 1 - uniform(0, 0.55, crops) * (uniform(0, 1, crops) < 0.25)
    mean, texture = _mean_and_texture(crops)
    return (mean + kept * texture + 0.8 * (1 - kept**2).sqrt() * _mean_and_texture(soil)[1]).clamp(0, 1)


def _zoomed(crops: Tensor, chance: float, least_view: float) -> Tensor:
    view = torch.where(uniform(0, 1, crops) < chance, uniform(least_view, 1, crops), 1.0)[:, 0]
    grid = functional.affine_grid(torch.eye(2, 3, device=crops.device) * view, list(crops.shape), align_corners=False)
    return functional.grid_sample(crops, grid, align_corners=False)


def _blurred(crops: Tensor, sigmas: Tensor) -> Tensor:
    """Each crop by its own Gaussian, as the groups of one convolution."""
    bells = torch.exp(-(torch.arange(-4, 5, device=crops.device) ** 2) / (2 * sigmas**2))
    kernels = (bells / bells.sum(dim=3, keepdim=True)).repeat_interleave(3, dim=0)
    planes = functional.pad(crops.flatten(0, 1)[None], (4, 4, 4, 4), mode="replicate")
    for kernel in (kernels, kernels.transpose(2, 3)):
        planes = functional.conv2d(planes, kernel, groups=len(kernels))
    return planes.view(crops.shape)


def _mean_and_texture(crops: Tensor) -> tuple[Tensor, Tensor]:
    mean = crops.mean(dim=(2, 3), keepdim=True)
    return mean, crops - mean
