"""Pixel labels that a network gives itself: root, soil, or doubtful, which teaches nothing."""

import cv2
import numpy as np

from milcam.io.images import Mask, Pixels, Scores
from milcam.masks.widths import redrawn

SOIL, ROOT, DOUBTFUL, FALSE_ALARM = 0, 1, 2, 3  # a false alarm is soil that crops are aimed at
DOUBT = 1.0  # in log-odds below the threshold
FLANK = 1.5  # in root widths


def with_doubt(image: Pixels, logits: Scores, found: Mask, even: float, root_width: float) -> Pixels:
    """What nearly passed `even` may be a root, and taught as soil it would be missed for good.

    A found root's flanks are soil all the same, or nothing would hold its edge.
    """
    root = redrawn(image, found, root_width)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * int(FLANK * root_width) + 1,) * 2)
    is_doubtful = (logits > even - DOUBT) & (cv2.dilate(root.view(np.uint8), disc) == 0)
    return np.select([root, is_doubtful], [ROOT, DOUBTFUL], SOIL).astype(np.uint8)
