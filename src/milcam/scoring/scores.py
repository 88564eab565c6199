"""The one scorer. Score maps are kept as histograms, so memory does not grow with the test set."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from milcam.io.images import Mask, Scores
from milcam.io.maps import SCORE_LIMIT

Histogram = NDArray[np.int64]  # 2 x BINS: soil pixels, then root pixels
BINS = 2048
TOLERANCE = 3  # of the centre-line score, in pixels


@dataclass(frozen=True)
class Counts:
    """Pixels by outcome. A ratio with nothing to count is 1: no root was there, and none was claimed."""

    hits: int = 0
    false_alarms: int = 0
    misses: int = 0
    rejections: int = 0

    @classmethod
    def of(cls, predicted: Mask, truth: Mask) -> "Counts":
        hits, claimed, present = (int(np.count_nonzero(mask)) for mask in (predicted & truth, predicted, truth))
        return cls(hits, claimed - hits, present - hits, truth.size - claimed - present + hits)

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    def metrics(self) -> dict[str, float]:
        hits, false_alarms, misses, rejections = astuple(self)
        nothing = float(hits + false_alarms + misses == 0)
        return {
            "precision": _share(hits, hits + false_alarms, nothing),
            "recall": _share(hits, hits + misses, nothing),
            "f1": _share(2 * hits, 2 * hits + false_alarms + misses, nothing),
            "iou": _share(hits, hits + false_alarms + misses, nothing),
            "fpr": _share(false_alarms, false_alarms + rejections, 0.0),
        }


def histogram(scores: Scores, truth: Mask) -> Histogram:
    """A bin holds its upper edge, so that a cut at an edge means `scores > edge`."""
    position = (np.clip(scores, -SCORE_LIMIT, SCORE_LIMIT) + SCORE_LIMIT) * (BINS / (2 * SCORE_LIMIT))
    bins = np.maximum(np.ceil(position).astype(np.int16) - 1, 0)
    return np.bincount((bins + truth * np.int16(BINS)).ravel(), minlength=2 * BINS).reshape(2, BINS)


def threshold_of(cut: int) -> float:
    return cut * 2 * SCORE_LIMIT / BINS - SCORE_LIMIT


def counts_at(counted: Histogram, cut: int) -> Counts:
    """Call the bins from `cut` upward root."""
    (false_alarms, hits), (rejections, misses) = counted[:, cut:].sum(axis=1), counted[:, :cut].sum(axis=1)
    return Counts(int(hits), int(false_alarms), int(misses), int(rejections))


def called_root(counted: Histogram) -> Histogram:
    """Soil and root pixels called root at each cut, from everything (cut 0) to nothing (cut BINS)."""
    return np.pad(counted[:, ::-1].cumsum(axis=1)[:, ::-1], ((0, 0), (0, 1)))


def cut_at_fpr(counted: Histogram, fpr: float) -> int:
    """The lowest cut that calls at most this share of soil pixels root."""
    false_alarms = called_root(counted)[0]
    return int(np.argmax(false_alarms <= fpr * false_alarms[0]))


class CentreLine:
    def __init__(self, mask: Mask) -> None:
        rows, columns = np.ogrid[-TOLERANCE : TOLERANCE + 1, -TOLERANCE : TOLERANCE + 1]
        self._near = cv2.dilate(mask.astype(np.uint8), (np.hypot(rows, columns) <= TOLERANCE).astype(np.uint8)).ravel()
        self._pixels = np.flatnonzero(_centre_line(mask))

    def counts_against(self, truth: "CentreLine") -> list[int]:
        """Its pixels near a true root, and all of them; then the same the other way round."""
        pairs = (self._pixels, truth._near), (truth._pixels, self._near)
        return [count for pixels, near in pairs for count in (int(np.count_nonzero(near[pixels])), len(pixels))]


def centre_line_f1(counts: Iterable[int]) -> float:
    near_truth, claimed, near_claim, present = map(int, counts)
    nothing = float(claimed + present == 0)
    precision, recall = _share(near_truth, claimed, nothing), _share(near_claim, present, nothing)
    return _share(2 * precision * recall, precision + recall, 0.0)


def _centre_line(mask: Mask) -> Mask:
    """The crest of the distance to the edge. Thinning would take minutes on the blobs of an attention map."""
    depth = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    here = depth[1:-1, 1:-1]
    crest_across_rows = (here > depth[:-2, 1:-1]) & (here >= depth[2:, 1:-1])
    return np.asarray(crest_across_rows | (here > depth[1:-1, :-2]) & (here >= depth[1:-1, 2:]))


def _share(part: float, whole: float, otherwise: float) -> float:
    return part / whole if whole else otherwise
