"""Roots drawn over soil crops, in batches on the training device. Their masks are exact.

A root is a wavy line in a randomly turned frame, so every pixel's distance to it has a closed form.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

ROOT_CHANCES = (0.85, 0.4, 0.2)  # that a crop has a first, a second and a third root
BRANCH_CHANCE = 0.35
WAVES = ((150, 500, 0.7), (40, 120, 0.35), (14, 35, 0.2))  # shortest and longest wavelength, steepest slope
WIDTH_SPREAD = 0.45  # of the width's logarithm
THICK_CHANCE = 0.2  # main roots are rare, but hold much of the root area
FAINTEST = 0.15  # contrast, as a share of the strongest
WARM = (1.0, 0.1, -1.1)


class Shapes(NamedTuple):
    """Each is crops x roots x height x width, or broadcasts to it."""

    distance: Tensor  # to the centre line
    across: Tensor  # the same, signed
    radius: Tensor
    visible: Tensor  # 0 where the root is absent or soil covers it


def uniform(low: float, high: float, like: Tensor, channels: int = 1) -> Tensor:
    """One draw for each crop and channel."""
    return torch.empty(len(like), channels, 1, 1, device=like.device).uniform_(low, high)


def normal(deviation: float, like: Tensor, channels: int = 1) -> Tensor:
    return torch.randn(len(like), channels, 1, 1, device=like.device) * deviation


def draw_roots(soil: Tensor, width: float, dark_share: float, brown_share: float = 0.0) -> tuple[Tensor, Tensor]:
    """Return the crops with roots about `width` pixels wide, and their masks, which are soft at the edge.

    A brown root is about as bright as the soil, and stands out by its warmth and smoothness alone.
    """
    shapes = _shapes(soil, width)
    masks = (torch.sigmoid((shapes.radius - shapes.distance) * 4) * shapes.visible).amax(dim=1)
    ground = functional.interpolate(functional.avg_pool2d(soil, 16, ceil_mode=True), soil.shape[2:], mode="bilinear")
    grain = (soil - ground).mean(dim=1, keepdim=True).std(dim=(2, 3), keepdim=True)
    crops = soil
    for index in range(len(ROOT_CHANCES)):
        root = Shapes(*(field[:, index : index + 1] for field in shapes))
        shadow = torch.sigmoid(1.5 * root.radius + 1 - root.distance) * uniform(-0.3, 0.25, soil).relu()
        blur = uniform(0.2, 0.45, soil) + root.radius * uniform(0, 0.12, soil)
        cover = torch.sigmoid((root.radius - root.distance) / blur) * root.visible
        colour = _colour(root, crops - ground, ground, grain, dark_share, brown_share)
        crops = torch.lerp(crops * (1 - shadow * root.visible), colour, cover)
    return crops, masks


def _shapes(soil: Tensor, width: float) -> Shapes:
    roots, size = len(ROOT_CHANCES), soil.shape[-1]

    def each(low: float, high: float) -> Tensor:
        return uniform(low, high, soil, roots)

    is_branch = each(0, 1) < BRANCH_CHANCE
    is_branch[:, 0] = False
    # Every root passes through its origin, so one that starts at the first root's origin branches from it.
    origins = each(0.1 * size, 0.9 * size), each(0.1 * size, 0.9 * size)
    steps = torch.arange(size, device=soil.device)
    x, y = (
        axis - torch.where(is_branch, origin[:, :1], origin)
        for axis, origin in zip((steps, steps[:, None]), origins, strict=True)
    )
    angle = each(0, math.tau)
    along, across = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
    slope = torch.zeros_like(along)
    for shortest, longest, steepest in WAVES:
        frequency, steepness, phase = (
            math.tau / each(shortest, longest),
            steepest * each(0, 1) ** 1.5,
            each(0, math.tau),
        )
        across = across - steepness / frequency * ((frequency * along + phase).sin() - phase.sin())
        slope += steepness * (frequency * along + phase).cos()
    across = across * torch.rsqrt(1 + slope**2)
    past_tips = (along - each(20, 150)).relu() + (-along - each(10, 150) * ~is_branch).relu()

    thickening = torch.where(each(0, 1) < THICK_CHANCE, each(1.5, 3.5), 1.0)
    widths = (width * normal(WIDTH_SPREAD, soil, roots).exp() * torch.where(is_branch, 0.7, thickening)).clamp(
        1.2, size / 3
    )
    radius = widths / 2 * (1 + 0.12 * _blotches(soil, 10)) * (1 + along * each(-0.3, 0.3) / size)
    present = each(0, 1) < torch.tensor(ROOT_CHANCES, device=soil.device).view(1, -1, 1, 1)
    uncovered = torch.sigmoid((uniform(0.9, 3, soil) - _blotches(soil, 12)) * 6)
    return Shapes(torch.hypot(across, past_tips), across, radius.clamp(min=0.3), (present & present[:, :1]) * uncovered)


def _colour(
    root: Shapes, texture: Tensor, ground: Tensor, grain: Tensor, dark_share: float, brown_share: float
) -> Tensor:
    """The soil's own colour, lifted or darkened, shaded across the root and mottled along it."""
    contrast = uniform(math.log(FAINTEST), 0, ground).exp() * (0.25 + 2 * grain)
    contrast = contrast * torch.where(uniform(0, 1, ground) < dark_share, -0.6, 1.0)
    hue = 1 + uniform(0, 1, ground) * (ground / (ground.mean(dim=1, keepdim=True) + 0.02) - 1)
    rounded = uniform(-0.5, 0.4, ground) * ((root.distance / root.radius).clamp(max=1.5) ** 2 - 0.4)
    side_lit = uniform(-0.4, 0.4, ground) * (root.across / root.radius).clamp(-1, 1)
    mottle = uniform(0, 0.35, ground) * _blotches(ground, 9) + uniform(0, 0.25, ground) * _blotches(ground, 40)
    warming = normal(0.025, ground) + 0.012
    if brown_share:
        is_brown = uniform(0, 1, ground) < brown_share
        contrast = torch.where(is_brown, contrast.abs() * uniform(-0.4, 0.3, ground), contrast)
        warming = torch.where(is_brown, uniform(0.02, 0.07, ground), warming)
    warmth = torch.tensor(WARM, device=ground.device).view(1, 3, 1, 1) * warming
    noise = torch.randn_like(mottle) * grain * uniform(0, 0.25, ground)
    colour = ground + hue * (contrast * (1 + rounded + side_lit) * (1 + mottle)) + (warmth + normal(0.008, ground, 3))
    return (colour + texture * uniform(0, 0.7, ground) + noise).clamp(0, 1)


def _blotches(like: Tensor, cells: int) -> Tensor:
    coarse = torch.randn(len(like), 1, cells, cells, device=like.device)
    return functional.interpolate(coarse, like.shape[2:], mode="bilinear", align_corners=True)
