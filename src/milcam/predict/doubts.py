"""The roots that the model nearly saw, which show how far a mask can be trusted."""

import cv2
import numpy as np

from milcam.io.images import Mask, resize
from milcam.masks.cuts import without_weak_pieces
from milcam.predict.model import Model, Part
from milcam.traits.runs import Indices
from milcam.traits.thinning import centre_pixels

# Laxer operating points than the model's own: log-odds lower by so much, with this share of its least evidence.
LAXER = ((0.0, 0.3), (1.0, 0.3))
USUAL_EVIDENCE = 25.0  # for a model that drops pieces by their sureness instead


def faint_pixels(model: Model, part: Part) -> Indices:
    """The rows and columns, in the whole image, of centre lines that the laxer points add."""
    logits, width, even = part.log_odds, model.site.root_width * model.site.scale, model.crf.even
    found = resize(part.mask.view(np.uint8) * np.uint8(255), logits.shape)
    near = cv2.dilate(found, np.ones((2 * round(width) + 1,) * 2, np.uint8))
    evidence = model.crf.least_evidence or USUAL_EVIDENCE * model.crf.follow_crests
    masks = (
        without_weak_pieces(logits > even - lower, logits, width, share * evidence, even - lower)
        for lower, share in LAXER
    )
    pixels = np.hstack([centre_pixels(mask) for mask in masks])
    return np.asarray((pixels[:, near[tuple(pixels)] == 0].T * part.mask.shape // logits.shape + part.corner).T)


def faint_length(model: Model, pixels: Indices, visible: Mask) -> float:
    return float(np.count_nonzero(visible[tuple(pixels)]) / len(LAXER) / model.site.scale)
