"""Whether a trained model is good enough to measure a season with, judged on images that it did not learn from."""

from collections.abc import Sequence
from typing import NamedTuple

from milcam.io.files import Record
from milcam.scoring.evaluation import Results, pooled, traced
from milcam.scoring.labels import LabelScore, unseen_labels
from milcam.study.manifest import Sample, Study, shuffled
from milcam.traits.measure import measure

FEWEST_LABELS, FEWEST_MASKS, MOST_MEASURED = 10, 5, 100
LEAST_MATCHED, LEAST_F1, MOST_BIAS = 0.85, 0.5, 0.15


class Verdict(NamedTuple):
    labels: dict[str, LabelScore]  # by label, and for both together under ""
    masks: list[Record]  # the delivered masks' counts against unseen tracings
    scores: Record  # of those, pooled
    length_bias: float | None
    faults: list[str]  # each with its remedy

    @property
    def has_evidence(self) -> bool:
        return len(self.masks) >= FEWEST_MASKS or all(score.bags >= FEWEST_LABELS for score in self.labels.values())


def judge(study: Study, results: Results, evaluation: Record) -> Verdict:
    labels = unseen_labels([row for row in evaluation["bags"] if row["stage"] == "crf"])
    masks = [row for row in evaluation["images"] if row["method"].startswith("crf") and row["split"] != "train"]
    scores = pooled(masks) if masks else {}
    bias = _length_bias(shuffled(each for each in study.samples if each.mask and each.split != "train"), results)
    root, soil, faults = labels["root"], labels["soil"], []
    if root.right < LEAST_MATCHED * root.bags:
        faults.append(
            f"It finds no root in {root.bags - root.right} of {root.bags} unseen images or tiles labelled root. "
            "Check those labels below. If they are right, label more like them, or paint such roots in `milcam review`."
        )
    if soil.right < LEAST_MATCHED * soil.bags:
        faults.append(
            f"It finds roots in {soil.bags - soil.right} of {soil.bags} unseen images or tiles labelled soil. "
            "Check those labels below. If they are right, label more soil that looks like them."
        )
    if scores and scores["f1"] < LEAST_F1:
        faults.append(
            f"Its masks overlap the traced ones poorly (F1 {scores['f1']:.2f}). Correct some in `milcam review`."
        )
    if bias is not None and abs(bias) > MOST_BIAS:
        faults.append(
            f"Its total length is {100 * abs(bias):.0f} % {'over' if bias > 0 else 'under'} the traced one. "
            "Correct masks in `milcam review`, or publish the totals of `milcam audit`."
        )
    return Verdict(labels, masks, scores, bias, faults)


def _length_bias(samples: Sequence[Sample], results: Results) -> float | None:
    ours = sum(measure(results.mask(sample))["length_px"] or 0 for sample in samples[:MOST_MEASURED])
    theirs = sum(measure(traced(sample)[0])["length_px"] or 0 for sample in samples[:MOST_MEASURED])
    return ours / theirs - 1 if theirs else None
