"""The roots that the model nearly saw, which show how far a mask can be trusted."""

import cv2
import numpy as np

from milcam.io.images import Mask
from milcam.masks.cuts import without_weak_pieces
from milcam.predict.model import Model, Part
from milcam.traits.runs import Indices
from milcam.traits.thinning import centre_pixels

# Laxer operating points than the model's own: log-odds lower by so much, with this share of its least evidence.
LAXER = ((0.0, 0.3), (1.0, 0.3))
USUAL_EVIDENCE = 25.0  # for a model that drops pieces by their sureness instead
STEP = 2  # the network gives one score for every second pixel


def faint_pixels(model: Model, part: Part) -> Indices:
    """The rows and columns, in the whole image, of centre lines that the laxer points add."""
    logits = np.ascontiguousarray(part.log_odds[::STEP, ::STEP])
    width, even = model.site.root_width * model.site.scale / STEP, model.crf.even
    found = cv2.resize(part.mask.view(np.uint8), logits.shape[::-1], interpolation=cv2.INTER_NEAREST)
    apart = cv2.dilate(found, np.ones((2 * round(width) + 1,) * 2, np.uint8)) == 0
    evidence = model.crf.least_evidence or USUAL_EVIDENCE * model.crf.follow_crests
    masks = (
        without_weak_pieces(logits > even - lower, logits, width, share * evidence, even - lower)
        for lower, share in LAXER
    )
    pixels = np.hstack([centre_pixels(mask & apart) for mask in masks])
    return np.asarray((pixels.T * part.mask.shape // logits.shape + part.corner).T)


def faint_length(model: Model, pixels: Indices, visible: Mask) -> float:
    return float(np.count_nonzero(visible[tuple(pixels)]) * STEP / len(LAXER) / model.site.scale)
