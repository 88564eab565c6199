"""Score maps as 16-bit PNG."""

import numpy as np

from milcam.io.images import Scores, decode_png, encode_png

SCORE_LIMIT = 32.0
STEPS_PER_UNIT = 32
PLAIN_SOIL = -6.0  # flattening everything below this makes a season's maps small


def rounded(logits: Scores, floor: float = -SCORE_LIMIT, out: Scores | None = None) -> Scores:
    """What survives storage."""
    steps = np.asarray(logits.clip(floor, SCORE_LIMIT, out), np.float32)
    steps *= STEPS_PER_UNIT
    return np.divide(np.rint(steps, out=steps), STEPS_PER_UNIT, out=steps)


def encode_map(logits: Scores, floor: float = -SCORE_LIMIT) -> bytes:
    return encode_png(((rounded(logits, floor) + SCORE_LIMIT) * STEPS_PER_UNIT).astype(np.uint16))


def decode_map(content: bytes) -> Scores:
    return np.asarray(decode_png(content) / np.float32(STEPS_PER_UNIT) - np.float32(SCORE_LIMIT), np.float32)
