"""From score maps to masks."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.special import expit, logit

from milcam.io.images import Mask, Scores
from milcam.masks.otsu import otsu
from milcam.settings.stages import PseudoLabels, Unet

SIDES = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def cut_attention(maps: Sequence[Scores], settings: PseudoLabels, root_width: float) -> list[Mask]:
    """Cut the maps of one bag at one threshold."""
    chances = [expit(logits) for logits in maps]
    threshold = max(otsu(*chances), settings.least_threshold)
    return [
        without_weak_pieces(chance >= threshold, logits, root_width, settings.least_evidence)
        for chance, logits in zip(chances, maps, strict=True)
    ]


def cut_unet(logits: Scores, settings: Unet, root_width: float) -> Mask:
    """The labels that the U-Net gives itself between rounds."""
    return without_weak_pieces(logits >= logit(settings.threshold), logits, root_width, settings.least_evidence)


def without_weak_pieces(
    mask: Mask, logits: Scores, root_width: float, least_evidence: float, even: float = 0.0
) -> Mask:
    """Keep the connected pieces whose log-odds above `even` add up to enough, counted in squares one root width across.

    A root is long and sure of itself, and a false alarm is seldom both.
    """
    if not least_evidence or not mask.any():
        return mask
    levels, places = np.ascontiguousarray(mask).view(np.uint8), np.flatnonzero(mask)
    members = cv2.connectedComponents(levels)[1].ravel()[places] - 1
    is_edge = cv2.erode(levels, SIDES).ravel()[places] == 0
    own_widths = 2 * np.bincount(members) / np.bincount(members, is_edge).clip(1)
    # A thick piece must be longer in proportion, or any bright patch of soil would pass.
    widths = np.maximum(root_width, own_widths - root_width / 2)
    evidence = np.bincount(members, np.maximum(logits.ravel()[places] - even, 0)) / widths**2
    kept = np.zeros(mask.shape, bool)
    kept.ravel()[places] = evidence[members] >= least_evidence
    return kept
