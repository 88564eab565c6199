"""What one image shows of how far its mask can be trusted."""

import cv2
import numpy as np
from scipy.special import logit
from skimage.morphology import skeletonize

from milcam.io.images import Mask, Pixels, Scores, resize
from milcam.masks.cuts import without_weak_pieces
from milcam.predict.familiarity import unfamiliarity
from milcam.predict.model import Model

# Laxer operating points than the model's own: log-odds lower by so much, with this share of its least evidence.
LAXER = ((0.0, 0.3), (1.0, 0.3))


def doubts(model: Model, image: Pixels, visible: Mask, logits: Scores, mask: Mask) -> dict[str, float]:
    """`logits` are at the working scale."""
    seen, found = (resize(each.view(np.uint8) * np.uint8(255), logits.shape) > 0 for each in (visible, mask))
    return {
        "faint_px": _faint_length(model, logits, seen, found),
        "unfamiliarity": unfamiliarity(resize(image, logits.shape), seen, model.training_looks),
    }


def _faint_length(model: Model, logits: Scores, visible: Mask, mask: Mask) -> float:
    """The length, in the image's pixels, that the model nearly called root."""
    width, even = model.site.root_width * model.site.scale, float(logit(model.crf.threshold))
    apart = visible & (cv2.dilate(mask.view(np.uint8), np.ones((2 * round(width) + 1,) * 2, np.uint8)) == 0)
    counts: list[int] = []
    for lower, share in LAXER:
        faint = without_weak_pieces(
            logits > even - lower, logits, width, share * model.crf.least_evidence, even - lower
        )
        counts.append(int(np.count_nonzero(skeletonize(faint) & apart)) if (faint & apart).any() else 0)
    return float(np.mean(counts)) / model.site.scale
