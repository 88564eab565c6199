"""A run's scores after each stage, and their tables."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from milcam.io.files import Record, with_details, write_table
from milcam.masks.cuts import cut_attention, cut_unet, without_weak_pieces
from milcam.scoring.evaluation import Method, Results, argmax, evaluate, pooled, summary
from milcam.scoring.labels import bag_accuracy, doubtful_labels, judge_bags
from milcam.study.manifest import Study

SCORE_COLUMNS = ("stage", "split", "images", "precision", "recall", "f1", "iou", "fpr")


def stage_methods(config: Mapping[str, Any], root_width: float) -> list[Method]:
    weak = [
        Method("classifier", "classifier", argmax),
        Method("attention", "milcam", lambda logits: cut_attention([logits], config["pseudo_labels"], root_width)[0]),
    ]
    return [
        *(weak if config["supervision"] == "labels" else []),
        Method("unet_at_fpr", "unet", "fpr"),
        Method("unet_at_test_fpr", "unet", "test_fpr"),
        Method("unet_labels", "unet", lambda logits: cut_unet(logits, config["unet"], root_width)),
        Method("unet_argmax", "unet", argmax),
        Method("crf_calibrated" if config["crf"]["calibrate"] else "crf", "", "delivered"),
    ]


def evaluate_stages(
    study: Study, results: Results, config: Mapping[str, Any], root_width: float, threads: int
) -> Record:
    masked = [sample for sample in study.samples if sample.mask]
    evaluation = evaluate(
        study, masked, results, stage_methods(config, root_width), config["evaluation"]["fpr"], threads
    )
    delivered = judge_bags(study, study.judged_samples(), results.mask, np.any, threads)
    accuracy = bag_accuracy("crf", delivered)

    def classifier_finds_root(logits: np.ndarray) -> Any:
        if config["classifier"]["crop"] is None:
            return logits.mean() > 0
        return without_weak_pieces(logits > 0, logits, root_width, config["pseudo_labels"]["least_evidence"]).any()

    if config["supervision"] == "labels":
        bags = judge_bags(
            study,
            study.check_samples(),
            lambda sample: results.scores("classifier", sample),
            classifier_finds_root,
            threads,
        )
        accuracy = bag_accuracy("classifier", bags) + accuracy
    return asdict(evaluation) | {
        "scores": [_as_stage(row) for row in summary(evaluation.images)],
        "bags": accuracy,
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
