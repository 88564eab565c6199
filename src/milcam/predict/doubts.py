"""The roots that the model nearly saw, and those that it barely did. They show how far a mask can be trusted."""

from collections.abc import Mapping

import cv2
import numpy as np

from milcam.io.images import Mask
from milcam.masks.cuts import without_weak_pieces
from milcam.predict.model import Model, Part
from milcam.traits.runs import Indices
from milcam.traits.thinning import centre_pixels

KINDS = ("faint", "weak")
FAINT_DROP, WEAK_RISE = 1.0, 2.0  # in log-odds, from the model's threshold
FAINT_EVIDENCE = 15.0
STEP = 2  # the network gives one score for every second pixel


def doubtful_pixels(model: Model, part: Part) -> dict[str, Indices]:
    """The rows and columns, in the whole image, of centre lines that were nearly kept and nearly left out."""
    logits = np.ascontiguousarray(part.log_odds[::STEP, ::STEP])
    width, lax = model.site.root_width * model.site.scale / STEP, model.crf.even - FAINT_DROP
    found = cv2.resize(part.mask.view(np.uint8), logits.shape[::-1], interpolation=cv2.INTER_NEAREST)
    apart = cv2.dilate(found, np.ones((2 * round(width) + 1,) * 2, np.uint8)) == 0
    faint = centre_pixels(without_weak_pieces(logits > lax, logits, width, FAINT_EVIDENCE, lax) & apart)
    kept = centre_pixels(found > 0)
    weak = kept[:, logits[tuple(kept)] < model.crf.even + WEAK_RISE]
    return {
        kind: (pixels.T * part.mask.shape // logits.shape + part.corner).T.astype(np.int32)
        for kind, pixels in zip(KINDS, (faint, weak), strict=True)
    }


def doubtful_lengths(model: Model, pixels: Mapping[str, Indices], visible: Mask) -> dict[str, float]:
    step = STEP / model.site.scale
    return {f"{kind}_px": float(step * np.count_nonzero(visible[tuple(pixels[kind])])) for kind in KINDS}
