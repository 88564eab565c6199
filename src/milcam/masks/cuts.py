"""From score maps to masks."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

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
    """The labels that the U-Net gives whole tiles between rounds."""
    return without_weak_pieces(logits >= settings.even, logits, root_width, settings.least_evidence)


def without_weak_pieces(
    mask: Mask, logits: Scores, root_width: float, least_evidence: float, even: float = 0.0
) -> Mask:
    """Keep the connected pieces whose log-odds above `even` add up to enough, counted in squares one root width across.

    A root is long and sure of itself, and a false alarm is seldom both.
    """
    if not least_evidence or not mask.any():
        return mask
    pieces, kept = weighed_pieces(mask, logits, root_width, even), np.zeros(mask.shape, bool)
    kept.ravel()[pieces.places] = pieces.evidence[pieces.members] >= least_evidence
    return kept


class Pieces(NamedTuple):
    places: NDArray[np.intp]  # the mask's pixels, as flat indices
    members: NDArray[np.int32]  # the piece of each
    evidence: NDArray[np.float64]  # of each piece
    excess: NDArray[np.float64]  # its mean log-odds above the threshold
    outline: NDArray[np.float64]  # its edge pixels: about twice its length


def weighed_pieces(mask: Mask, logits: Scores, root_width: float, even: float) -> Pieces:
    levels, places = np.ascontiguousarray(mask).view(np.uint8), np.flatnonzero(mask)
    members = np.asarray(cv2.connectedComponents(levels)[1], np.int32).ravel()[places] - 1
    outline = np.bincount(members, cv2.erode(levels, SIDES).ravel()[places] == 0).astype(np.float64)
    # A thick piece must be longer in proportion, or any bright patch of soil would pass.
    widths = np.maximum(root_width, 2 * np.bincount(members) / outline.clip(1) - root_width / 2)
    total = np.bincount(members, np.maximum(logits.ravel()[places] - even, 1e-9))
    return Pieces(places, members, total / widths**2, total / np.bincount(members), outline)
