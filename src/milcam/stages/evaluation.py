"""Stage 9: a run's scores after each stage, and their tables. Shards score their own images."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from milcam.io.files import Record, with_details, write_table
from milcam.io.images import Scores
from milcam.masks.cuts import cut_attention, cut_unet, without_weak_pieces
from milcam.scoring.evaluation import Method, Results, argmax, pooled, score_masks, summary
from milcam.scoring.labels import bag_accuracy, doubtful_labels, judge_bags
from milcam.scoring.thresholds import Tally, fit_thresholds
from milcam.settings.config import Settings
from milcam.study.manifest import Sample, Study

SCORE_COLUMNS = ("stage", "split", "images", "precision", "recall", "f1", "iou", "fpr")
SHORT_ROOT_WIDTHS = 5
FPR_METHODS = (Method("unet_at_fpr", "unet", "fpr"), Method("unet_at_test_fpr", "unet", "test_fpr"))


def stage_methods(config: Settings, root_width: float) -> list[Method]:
    weak = [
        Method("classifier", "classifier", argmax),
        Method("attention", "milcam", lambda logits: cut_attention([logits], config.pseudo_labels, root_width)[0]),
    ]
    return [
        *(weak if config.supervision == "labels" else []),
        *FPR_METHODS,
        Method("unet_labels", "unet", lambda logits: cut_unet(logits, config.unet, root_width)),
        Method("unet_argmax", "unet", argmax),
        Method("crf_calibrated" if config.crf.calibrate else "crf", "", "delivered"),
    ]


def score_shard(
    study: Study,
    samples: Sequence[Sample],
    results: Results,
    tallies: Sequence[Tally],
    config: Settings,
    root_width: float,
    threads: int,
) -> Record:
    """Its images against their masks, and against their labels."""

    def classifier_finds_root(logits: Scores) -> bool:
        return bool(without_weak_pieces(logits > 0, logits, root_width, config.pseudo_labels.least_evidence).any())

    def strongest(logits: Scores) -> float:
        """The mean score of as many pixels as a short root has."""
        count = min(logits.size, round(SHORT_ROOT_WIDTHS * root_width**2))
        return float(np.partition(logits, -count, axis=None)[-count:].mean())

    def own(among: Sequence[Sample]) -> list[Sample]:
        return [sample for sample in among if sample.name in names]

    names, masked = {sample.name for sample in samples}, [sample for sample in samples if sample.mask]
    thresholds = fit_thresholds(study, tallies, FPR_METHODS, config.evaluation.fpr)["thresholds"]
    has_maps = (config.supervision, config.classifier.lesson) == ("labels", "crops")
    checked, maps = own(study.check_samples()) if has_maps else [], partial(results.scores, "classifier")
    return {
        "images": score_masks(masked, results, stage_methods(config, root_width), thresholds, threads),
        "classifier": judge_bags(study, checked, maps, classifier_finds_root, threads, strongest),
        "crf": judge_bags(study, own(study.judged_samples()), results.mask, np.any, threads),
    }


def gather_shards(
    study: Study, shards: Sequence[Record], whole_bags: Sequence[Record], tallies: Sequence[Tally], fpr: float
) -> Record:
    images, by_classifier, delivered = (
        sorted((record for shard in shards for record in shard[part]), key=lambda record: record["image"])
        for part in ("images", "classifier", "crf")
    )
    return fit_thresholds(study, tallies, FPR_METHODS, fpr) | {
        "images": images,
        "scores": [_as_stage(row) for row in summary(images)],
        "bags": bag_accuracy("classifier", [*by_classifier, *whole_bags]) + bag_accuracy("crf", delivered),
        "doubtful": doubtful_labels(delivered),
    }


def write_tables(study: Study, evaluation: Record, scores: Path, images: Path, bags: Path, doubtful: Path) -> None:
    details = {sample.image: dict(sample.details) for sample in study.samples}
    write_table(scores, evaluation["scores"], SCORE_COLUMNS)
    per_image = (
        with_details(
            {"image": record["image"], "split": record["split"], "stage": record["method"]},
            details[record["image"]],
            pooled([record]),
        )
        for record in evaluation["images"]
    )
    write_table(images, per_image, ("image", "split", "stage"))
    write_table(bags, evaluation["bags"], ("stage", "split", "accuracy"))
    write_table(doubtful, evaluation["doubtful"], ("image", "split", "label", "found", "root_share"))


def _as_stage(row: Record) -> Record:
    return {("stage" if column == "method" else column): value for column, value in row.items()}
