"""Roots drawn over soil crops, in batches on the training device. Their masks are exact.

A root is a wavy line in a randomly turned frame, so every pixel's distance to it has a closed form.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

ROOT_CHANCES = (0.85, 0.4, 0.2)  # that a crop has a first, a second and a third root
BRANCH_CHANCE, BUNDLE_CHANCE = 0.35, 0.2  # that a later root leaves the first, or runs beside it
HAIR_CHANCE = 0.2
WAVES = ((150, 500, 0.7), (40, 120, 0.35), (14, 35, 0.2))  # shortest and longest wavelength, steepest slope
WIDTH_SPREAD = 0.45  # of the width's logarithm
THICK_CHANCE = 0.2  # main roots are rare, but hold much of the root area
FAINTEST = 0.15  # contrast, as a share of the strongest, of a root 5 px wide
WARM = (1.0, 0.1, -1.1)


class Shapes(NamedTuple):
    """Each is crops x roots x height x width, or broadcasts to it."""

    distance: Tensor  # to the centre line
    across: Tensor  # the same, signed
    along: Tensor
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
        halo = uniform(0, 1.6, soil).exp()
        shadow = torch.sigmoid((root.radius * (1 + halo / 2) + 1 - root.distance) / halo)
        shadow = shadow * uniform(-0.3, 0.25, soil).relu()
        blur = uniform(0.2, 0.45, soil) + root.radius * uniform(0, 0.12, soil)
        cover = torch.sigmoid((root.radius - root.distance) / blur)
        if not index:
            crops = torch.lerp(crops, ground + uniform(-0.03, 0.2, soil), _hairs(root, width) * root.visible)
        colour = _colour(root, crops - ground, ground, grain, dark_share, brown_share)
        crops = torch.lerp(crops * (1 - shadow * root.visible), colour, cover * root.visible)
    return crops, masks


def _hairs(root: Shapes, width: float) -> Tensor:
    """A pale, streaky haze beside the root, which is no part of it."""
    like = root.distance
    streaks = 1 - uniform(0, 0.25, like) * (1 + (root.along * uniform(1, 2, like) + 3 * blotches(like, 14)).sin())
    haze = torch.sigmoid(3 - 4 * (root.distance - root.radius) / (width * uniform(1, 4, like)))
    return haze * streaks * uniform(0.3, 1, like) * (uniform(0, 1, like) < HAIR_CHANCE)


def _shapes(soil: Tensor, width: float) -> Shapes:
    roots, size = len(ROOT_CHANCES), soil.shape[-1]

    def each(low: float, high: float) -> Tensor:
        return uniform(low, high, soil, roots)

    kind = each(0, 1)
    kind[:, 0] = 1
    is_branch, is_bundled = kind < BRANCH_CHANCE, (kind >= BRANCH_CHANCE) & (kind < BRANCH_CHANCE + BUNDLE_CHANCE)
    thickening = torch.where(each(0, 1) < THICK_CHANCE, each(0.4, 1.7).exp(), 1.0)
    thickening = torch.where(is_branch, 0.7, torch.where(is_bundled, thickening[:, :1], thickening))
    widths = (width * normal(WIDTH_SPREAD, soil, roots).exp() * thickening).clamp(1.2, size / 2.5)
    stiffness = (widths / width).clamp(min=1) ** 0.7  # thick roots are straighter, smoother and longer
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
            math.tau / each(shortest, longest) / stiffness,
            steepest * each(0, 1) ** 1.5,
            each(0, math.tau),
        )
        across = across - steepness / frequency * ((frequency * along + phase).sin() - phase.sin())
        slope += steepness * (frequency * along + phase).cos()
    across = across * torch.rsqrt(1 + slope**2)
    beside = (widths + widths[:, :1]) / 2 * each(1, 2) * each(-1, 1).sign()
    along = torch.where(is_bundled, along[:, :1], along)
    across = torch.where(is_bundled, across[:, :1] + beside + along * each(-0.1, 0.1), across)
    past_tips = (along - each(20, 150) * stiffness).relu() + (-along - each(10, 150) * stiffness * ~is_branch).relu()

    radius = widths / 2 * (1 + 0.12 / stiffness * blotches(soil, 10)) * (1 + along * each(-0.3, 0.3) / size)
    present = each(0, 1) < torch.tensor(ROOT_CHANCES, device=soil.device).view(1, -1, 1, 1)
    uncovered = torch.sigmoid((uniform(1.2, 4, soil) - blotches(soil, 12)) * 6)
    visible = (present & present[:, :1]) * uncovered
    return Shapes(torch.hypot(across, past_tips), across, along, radius.clamp(min=0.3), visible)


def _colour(
    root: Shapes, texture: Tensor, ground: Tensor, grain: Tensor, dark_share: float, brown_share: float
) -> Tensor:
    """The soil's own colour, lifted or darkened, shaded across the root and mottled along it."""
    faintest = FAINTEST * (2.5 / root.radius.mean(dim=(2, 3), keepdim=True)).clamp(0.7, 2) ** 0.6
    contrast = faintest ** uniform(0, 1, ground) * (0.15 + 3.5 * grain)
    contrast = contrast * torch.where(uniform(0, 1, ground) < dark_share, -0.6, 1.0)
    hue = 1 + uniform(0, 1, ground) * (ground / (ground.mean(dim=1, keepdim=True) + 0.02) - 1)
    rounded = uniform(-0.6, 0.8, ground) * ((root.distance / root.radius).clamp(max=1.5) ** 2 - 0.4)
    side_lit = uniform(-0.4, 0.4, ground) * (root.across / root.radius).clamp(-1, 1)
    mottle = uniform(0, 0.35, ground) * blotches(ground, 9) + uniform(0, 0.25, ground) * blotches(ground, 40)
    warming = normal(0.025, ground) + 0.012
    if brown_share:
        is_brown = uniform(0, 1, ground) < brown_share
        contrast = torch.where(is_brown, contrast.abs() * uniform(-0.4, 0.3, ground), contrast)
        warming = torch.where(is_brown, uniform(0.02, 0.07, ground), warming)
    warmth = torch.tensor(WARM, device=ground.device).view(1, 3, 1, 1) * warming
    noise = torch.randn_like(mottle) * grain * uniform(0, 0.25, ground)
    colour = ground + hue * (contrast * (1 + rounded + side_lit) * (1 + mottle)) + (warmth + normal(0.008, ground, 3))
    return (colour + texture * uniform(0, 0.9, ground) + noise).clamp(0, 1)


def blotches(like: Tensor, cells: int) -> Tensor:
    coarse = torch.randn(len(like), 1, cells, cells, device=like.device)
    return functional.interpolate(coarse, like.shape[2:], mode="bilinear", align_corners=True)
