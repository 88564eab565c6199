"""Stage 8: the delivered masks, and, on request, their threshold chosen by the validation masks."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from milcam.io.archives import Archives, open_archives, write_archive
from milcam.io.images import encode_png, read_image, read_visible, resize
from milcam.io.maps import decode_map, encode_map
from milcam.masks.crf import refine
from milcam.nets.engine import Engine
from milcam.parallel import progress, threaded
from milcam.scoring.evaluation import traced
from milcam.scoring.scores import Counts
from milcam.settings.stages import Crf
from milcam.study.manifest import Sample

THRESHOLDS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95)


def write_scores(engine: Engine, samples: Sequence[Sample], scale: float, threads: int, path: Path) -> None:
    """They are kept, so that other CRF settings need no network."""

    def scores_of(sample: Sample) -> tuple[str, bytes]:
        return sample.name, encode_map(engine.scores(read_image(sample.path), scale))

    write_archive(path, progress(threaded(scores_of, samples, threads), "Scoring images", len(samples)))


def write_masks(
    samples: Sequence[Sample], maps: Path, settings: Crf, root_width: float, threads: int, path: Path
) -> None:
    with open_archives([maps]) as stored:

        def mask_of(sample: Sample) -> tuple[str, bytes]:
            image = read_image(sample.path)
            logits = resize(decode_map(stored[sample.name]), image.shape)
            mask = refine(image, logits, settings, root_width) & read_visible(sample.exclude, image.shape)
            return sample.name, encode_png(mask)

        write_archive(path, progress(threaded(mask_of, samples, threads), "Refining masks", len(samples)))


def best_threshold(samples: Sequence[Sample], maps: Archives, settings: Crf, root_width: float, threads: int) -> float:
    def counts_by_threshold(sample: Sample) -> list[Counts]:
        image, (truth, visible) = read_image(sample.path), traced(sample)
        logits = resize(decode_map(maps[sample.name]), image.shape)
        masks = (refine(image, logits, settings.but(threshold=value), root_width) for value in THRESHOLDS)
        return [Counts.of(mask & visible, truth) for mask in masks]

    counted = progress(threaded(counts_by_threshold, samples, threads), "Calibrating", len(samples))
    f1 = [sum(column, Counts()).metrics()["f1"] for column in zip(*counted, strict=True)]
    best = THRESHOLDS[int(np.argmax(f1))]
    logging.getLogger(__name__).info("The threshold %.2f gives the validation masks' best F1, %.3f.", best, max(f1))
    return best
