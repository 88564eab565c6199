"""Generated visits to one window, for the tests of `turnover`."""

from types import SimpleNamespace

import cv2
import numpy as np

from milcam.traits.tracing import trace
from milcam.turnover.simulation import DrawnRoot, photographed

PLAY = 12


def soil(seed, shape=(260, 340)):
    rng = np.random.default_rng(seed)
    grains = sum(cv2.GaussianBlur(rng.normal(size=shape), (0, 0), size) * size for size in (1.5, 5))
    return (grains[..., None] * 30 + (100, 80, 60)).clip(0, 255).astype(np.uint8)


def straight(start, end, reached, width=6, hidden_at=None):
    """`reached` is the share of it that is there at each visit."""
    path = np.linspace(start, end, round(np.hypot(*np.subtract(end, start))) + 1)
    return DrawnRoot(path, width, np.rint(np.multiply(reached, len(path))).astype(int), hidden_at)


def shots_of(roots, times=None, seed=0):
    times = range(len(roots[0].reached)) if times is None else times
    return photographed(np.random.default_rng(seed), soil(seed), roots, times, PLAY)


def visit(shot, **changes):
    mask = changes.pop("mask", shot.mask)
    parts = {"image": shot.image, "visible": np.ones(mask.shape, bool), "log_odds": None, "strokes": None} | changes
    return SimpleNamespace(shape=mask.shape, mask=mask, tracing=trace(mask), **parts)
