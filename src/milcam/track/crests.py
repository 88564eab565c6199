"""A thin object's mask in one frame: the crest of its score, at the width that the picture shows."""

import cv2
import numpy as np

from milcam.io.images import Mask, Pixels, Scores, resize
from milcam.masks.strokes import add_root
from milcam.track.thin import FINER, enlarged
from milcam.traits.tracing import trace

REACH = 1.5  # patches, within which a crest is looked for
FAINTEST, LEAST_PEAK = 0.3, 0.6  # a typical point scores 1. A faint part counts if it leads on to such a peak
CREST = 0.72  # of the nearby peak
MUCH_THINNER = 0.45


def thin_mask(picture: Pixels, scores: Scores, tracked: Mask) -> Mask:
    fine = enlarged(scores, FINER * np.array(scores.shape))
    pieces = cv2.connectedComponents((fine > FAINTEST).view(np.uint8))[1]
    is_kept = np.isin(pieces, pieces[(fine > LEAST_PEAK) & (resize(tracked.astype(np.float32), fine.shape) > 0.5)])
    peaks = cv2.dilate(fine, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(REACH * FINER) + 1,) * 2))
    crest = enlarged(is_kept * fine / peaks.clip(FAINTEST), picture.shape) > CREST
    # No crest is narrower than a patch. Along it, the picture's own ridge tells whether the object is.
    ridges, patch = np.zeros_like(crest), len(picture) / len(scores)
    for line in trace(crest).lines:
        if len(line) > 1:
            stroke = add_root(picture, line[:, :2], slack=patch / 2)
            ridges[stroke.box.slices] |= stroke.root
    return ridges if ridges.sum() < MUCH_THINNER * crest.sum() else crest
