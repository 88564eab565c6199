"""Moving the U-Net's edges onto the image's, with a fully connected CRF."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from pydensecrf.densecrf import DenseCRF
from scipy.special import expit

from milcam.io.images import Mask, Pixels, Scores
from milcam.masks.cuts import without_weak_pieces
from milcam.masks.finding import bar, blocks, find_roots, steadied
from milcam.settings.stages import Crf

CANDIDATE_LOGIT = -2.0


def refine(image: Pixels, logits: Scores, settings: Crf, root_width: float) -> Mask:
    """The delivered mask. `root_width` is in the image's own pixels."""
    even = np.float32(settings.even)
    if settings.follow_crests:
        logits, least = steadied(logits, root_width), settings.least_sureness
        mask = find_roots(logits, root_width, float(even), None if least == "auto" else least)
        mask = without_weak_pieces(mask, logits, root_width, settings.least_evidence, float(even))
        found = mask.copy()
        for block, shown, inner in blocks(mask.shape) if settings.iterations else ():
            odds = logits[shown] - bar(logits[shown], root_width, float(even))
            mask[block] = _refine_block(image[shown], odds, found[shown], settings)[inner]
        return mask
    mask = logits > even
    for block, shown, inner in blocks(mask.shape) if settings.iterations else ():
        odds = logits[shown] - even
        mask[block] = _refine_block(image[shown], odds, odds > CANDIDATE_LOGIT, settings)[inner]
    return without_weak_pieces(mask, logits, root_width, settings.least_evidence, float(even))


def _refine_block(image: Pixels, logits: Scores, candidates: Mask, settings: Crf) -> Mask:
    mask = np.zeros(logits.shape, bool)
    if settings.band is None:
        considered = ~mask
    else:
        reach = np.ones((2 * settings.band + 1,) * 2, np.uint8)
        considered = cv2.dilate(candidates.astype(np.uint8), reach) > 0
    rows, columns = np.divmod(np.flatnonzero(considered), logits.shape[1])
    if len(rows):
        mask[rows, columns] = _mean_field(
            np.stack([columns, rows]), image[rows, columns].T, logits[rows, columns], settings
        )
    return mask


def _mean_field(places: NDArray[np.intp], colours: Pixels, logits: Scores, settings: Crf) -> Mask:
    certainty = settings.certainty
    root = expit(logits) if certainty is None else np.where(logits > 0, certainty, 1 - certainty)
    field = DenseCRF(len(logits), 2)
    field.setUnaryEnergy(_floats(-np.log(np.stack([1 - root, root]).clip(1e-5))))
    field.addPairwiseEnergy(_floats(places / settings.smooth_distance), compat=settings.smooth_weight)
    appearance = np.concatenate([places / settings.colour_distance, colours / settings.colour_difference])
    field.addPairwiseEnergy(_floats(appearance), compat=settings.colour_weight)
    soil_chance, root_chance = np.array(field.inference(settings.iterations))
    return np.asarray(root_chance > soil_chance)


def _floats(values: NDArray[Any]) -> NDArray[np.float32]:
    return np.ascontiguousarray(values, np.float32)
