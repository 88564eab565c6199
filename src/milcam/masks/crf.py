"""Moving the U-Net's edges onto the image's, with a fully connected CRF."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from pydensecrf.densecrf import DenseCRF
from scipy.special import expit, logit

from milcam.io.images import Mask, Pixels, Scores
from milcam.masks.cuts import without_weak_pieces
from milcam.settings.stages import Crf

BLOCK, BLOCK_HALO = 2560, 128  # bounds the memory that a huge scan takes
CANDIDATE_LOGIT = -2.0


def refine(image: Pixels, logits: Scores, settings: Crf, root_width: float) -> Mask:
    """The delivered mask. `root_width` is in the image's own pixels."""
    even = np.float32(logit(settings.threshold))
    mask = logits > even
    if settings.iterations:
        for top in range(0, mask.shape[0], BLOCK):
            for left in range(0, mask.shape[1], BLOCK):
                above, before = min(top, BLOCK_HALO), min(left, BLOCK_HALO)
                shown = np.s_[top - above : top + BLOCK + BLOCK_HALO, left - before : left + BLOCK + BLOCK_HALO]
                refined = _refine_block(image[shown], logits[shown] - even, settings)
                mask[top : top + BLOCK, left : left + BLOCK] = refined[above:, before:][:BLOCK, :BLOCK]
    return without_weak_pieces(mask, logits, root_width, settings.least_evidence, float(even))


def _refine_block(image: Pixels, logits: Scores, settings: Crf) -> Mask:
    mask = np.zeros(logits.shape, bool)
    if settings.band is None:
        considered = ~mask
    else:
        reach = np.ones((2 * settings.band + 1,) * 2, np.uint8)
        considered = cv2.dilate((logits > CANDIDATE_LOGIT).astype(np.uint8), reach) > 0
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
