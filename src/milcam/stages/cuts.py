"""From score maps to masks."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np
from scipy.special import expit

from milcam.io.images import Mask, Scores
from milcam.stages.otsu import otsu


def cut_attention(maps: Sequence[Scores], settings: Mapping[str, Any], root_width: float) -> list[Mask]:
    """Cut the maps of one bag at one threshold."""
    chances = [expit(logits) for logits in maps]
    threshold = max(otsu(*chances), settings["least_threshold"])
    return [
        without_weak_pieces(chance >= threshold, logits, root_width, settings["least_evidence"])
        for chance, logits in zip(chances, maps, strict=True)
    ]


def without_weak_pieces(mask: Mask, logits: Scores, root_width: float, least_evidence: float) -> Mask:
    """Keep the connected pieces whose log-odds add up to enough, counted in squares one root width across.

    A root is long and sure of itself, and a false alarm is seldom both.
    """
    if not least_evidence:
        return mask
    _, pieces = cv2.connectedComponents(mask.astype(np.uint8))
    members = pieces[mask].astype(np.intp)
    evidence = np.bincount(members, np.maximum(logits[mask], 0)) / root_width**2
    kept = np.zeros_like(mask)
    kept[mask] = evidence[members] >= least_evidence
    return kept
