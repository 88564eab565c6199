"""The check that needs no masks: do the results agree with the root and soil labels?"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from milcam.io.files import Record
from milcam.parallel import threaded
from milcam.scoring.evaluation import SPLIT_ORDER
from milcam.study.manifest import Sample, Study

LABEL_NAMES = {True: "root", False: "soil"}


class LabelScore(NamedTuple):
    right: int
    bags: int


def judge_bags(
    study: Study,
    samples: Sequence[Sample],
    picture_of: Callable[[Sample], NDArray[Any]],
    holds_root: Callable[[NDArray[Any]], Any],
    threads: int,
    strength: Callable[[NDArray[Any]], float] | None = None,
) -> list[Record]:
    """One record for each labelled region: its label, and what its part of a mask or map says.

    With `strength`, a record also has a `score` that ranks it.
    """

    def judge(sample: Sample) -> list[Record]:
        picture = picture_of(sample)
        return [
            {"image": sample.image, "split": sample.split}
            | (region.box._asdict() if region.box else {})
            | {
                "label": LABEL_NAMES[region.is_root],
                "found": LABEL_NAMES[bool(holds_root(picture[region.slices]))],
                "root_share": float(np.mean(picture[region.slices] > 0)),
            }
            | ({"score": strength(picture[region.slices])} if strength else {})
            for region in study.regions[sample.name]
        ]

    labelled = [sample for sample in samples if study.regions[sample.name]]
    return [record for records in threaded(judge, labelled, threads) for record in records]


def bag_accuracy(stage: str, bags: Iterable[Record]) -> list[Record]:
    by_split = defaultdict(list)
    for bag in bags:
        by_split[bag["split"]].append(bag)
    rows = []
    for split in (split for split in SPLIT_ORDER if split in by_split):
        row: Record = {"stage": stage, "split": split, "accuracy": _share_right(by_split[split])}
        for label in LABEL_NAMES.values():
            own = [bag for bag in by_split[split] if bag["label"] == label]
            row |= {f"{label}_bags": len(own), f"{label}_right": _share_right(own)}
        rows.append(row | {"auc": _auc(by_split[split])})
    return rows


def unseen_labels(accuracy: Iterable[Record]) -> dict[str, LabelScore]:
    """`bag_accuracy`'s rows for all splits but train, added up by label, and for both labels under no name."""
    unseen = [row for row in accuracy if row["split"] != "train"]
    scores = {
        label: LabelScore(
            round(sum(row[f"{label}_bags"] * (row[f"{label}_right"] or 0) for row in unseen)),
            sum(row[f"{label}_bags"] for row in unseen),
        )
        for label in LABEL_NAMES.values()
    }
    return scores | {"": LabelScore(*map(sum, zip(*scores.values(), strict=True)))}


def doubtful_labels(bags: Iterable[Record]) -> list[Record]:
    """Where mask and label disagree: soil with the most root first, then root bags where none was found."""
    return sorted((bag for bag in bags if bag["label"] != bag["found"]), key=lambda bag: -bag["root_share"])


def _auc(bags: Sequence[Record]) -> float | None:
    """The chance that a root bag outranks a soil bag: by the classifier's score, or else by its share of root."""
    soil, root = (
        np.sort([bag.get("score", bag.get("root_share")) for bag in bags if bag["label"] == label])
        for label in ("soil", "root")
    )
    if not len(soil) or not len(root):
        return None
    return float(np.mean(np.searchsorted(soil, root, "left") + np.searchsorted(soil, root, "right")) / 2 / len(soil))


def _share_right(bags: Sequence[Record]) -> float | None:
    return sum(bag["label"] == bag["found"] for bag in bags) / len(bags) if bags else None
