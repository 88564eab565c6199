"""Each image's mask, tracing and log-odds, as the shards of `predict` hand them on."""

from dataclasses import dataclass

import cv2
import numpy as np

from milcam.io.archives import Archives
from milcam.io.images import Mask, Pixels, Scores, decode_png, rescale
from milcam.predict.store import Arrays, unpacked
from milcam.study.manifest import Sample
from milcam.traits.tracing import Tracing

LOWEST_ODDS, ODDS_STEPS, ODDS_SCALE = -8, 4, 0.5  # coarse steps and half the size keep a season's maps small


@dataclass(frozen=True)
class Results:
    """By the image's name."""

    archives: Archives

    def mask_png(self, name: str) -> bytes:
        return self.archives[f"mask/{name}"]

    def mask(self, name: str) -> Mask:
        return decode_png(self.mask_png(name)) > 0

    def own_mask(self, sample: Sample) -> Mask:
        """Before the user's corrections."""
        return decode_png(self.archives[f"{'own' if sample.correction else 'mask'}/{sample.name}"]) > 0

    def tracing(self, name: str) -> Tracing:
        return tracing_from(unpacked(self.archives[f"tracing/{name}"]))


def odds_levels(logits: Scores) -> Pixels:
    return np.asarray(cv2.addWeighted(logits, ODDS_STEPS, logits, 0, -LOWEST_ODDS * ODDS_STEPS, dtype=cv2.CV_8U))


def decode_odds(content: bytes) -> Scores:
    """At the model's working scale."""
    return rescale(decode_png(content) / np.float32(ODDS_STEPS) + np.float32(LOWEST_ODDS), 1 / ODDS_SCALE)


def tracing_arrays(tracing: Tracing) -> Arrays:
    return {
        "points": tracing.points.astype(np.float32),
        "line_ends": tracing.line_ends,
        "counts": np.array([tracing.tips, tracing.branch_points, tracing.area]),
        "edge_steps": tracing.edge_steps,
    }


def tracing_from(arrays: Arrays) -> Tracing:
    tips, branch_points, area = arrays["counts"].tolist()
    points = arrays["points"].astype(np.float64)
    return Tracing(points, arrays["line_ends"], tips, branch_points, area, arrays["edge_steps"])
