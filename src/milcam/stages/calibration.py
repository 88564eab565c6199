"""Optional: choose the CRF's threshold by the validation masks. The delivered masks then depend on them."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from milcam.io.archives import Archives
from milcam.io.images import read_image, resize
from milcam.io.maps import decode_map
from milcam.parallel import progress, threaded
from milcam.scoring.evaluation import traced
from milcam.scoring.scores import Counts
from milcam.stages.crf import refine
from milcam.study.samples import Sample

THRESHOLDS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95)


def best_threshold(
    samples: Sequence[Sample], maps: Archives, settings: Mapping[str, Any], root_width: float, threads: int
) -> float:
    def counts_by_threshold(sample: Sample) -> list[Counts]:
        image, (truth, visible) = read_image(sample.path), traced(sample)
        logits = resize(decode_map(maps[sample.name]), image.shape)
        masks = (refine(image, logits, {**settings, "threshold": value}, root_width) for value in THRESHOLDS)
        return [Counts.of(mask & visible, truth) for mask in masks]

    counted = progress(threaded(counts_by_threshold, samples, threads), "Calibrating", len(samples))
    f1 = [sum(column, Counts()).metrics()["f1"] for column in zip(*counted, strict=True)]
    best = THRESHOLDS[int(np.argmax(f1))]
    logging.getLogger(__name__).info("The threshold %.2f gives the validation masks' best F1, %.3f.", best, max(f1))
    return best
