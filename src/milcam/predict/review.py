"""Which masks to look at first: those whose length is likely to be most wrong."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from milcam.io.files import Record, with_details
from milcam.predict.familiarity import familiar_distance
from milcam.predict.groups import grouped, window_of
from milcam.predict.tables import Measured
from milcam.sheets.reading import path_cell
from milcam.study.folders import printable

FEWEST_REVIEWED = 10
# How much of each length tends to be wrong. Doubtful roots and jumps count whole.
OF_FAINT, OF_LENGTH, OF_USUAL_LENGTH = 0.5, 0.3, 0.5


class Doubt(NamedTuple):
    likely_error_px: float
    reason: str


def likely_errors(images: Sequence[Measured], training_looks: list[list[float]]) -> list[Doubt]:
    """Of the model's own masks."""
    familiar = familiar_distance(training_looks)
    lengths = [image.record["own"]["length_px"] for image in images]
    usual = statistics.median([length for length in lengths if length] or [0])

    def doubt(image: Measured, length: float, jump: float) -> Doubt:
        is_soil = image.sample.is_root is False
        if is_soil and not length:  # the user and the model agree
            return Doubt(0.0, "")
        is_missed = bool(image.sample.is_root and not length)
        parts = {
            "faint roots were left out": OF_FAINT * image.record["faint_px"],
            "doubtful roots were kept": image.record["weak_px"],
            "labelled soil, but roots were found": length * is_soil,
            "much root": OF_LENGTH * length,
            "a jump between visits": jump,
            "labelled root, but none was found": OF_USUAL_LENGTH * usual * is_missed,
            "unlike the training images": OF_USUAL_LENGTH * usual * (image.record["unfamiliarity"] > familiar),
        }
        total = sum(parts.values())
        return Doubt(total, "; ".join(reason for reason, part in parts.items() if part and part >= total / 4))

    return list(map(doubt, images, lengths, _jumps(images, lengths)))


def review_rows(images: Sequence[Measured], doubts: Sequence[Doubt], count: int | None, sheet: Path) -> list[Record]:
    """A samples sheet. With no `count`, of a tenth of the images. What the user has corrected, they have seen."""
    ranked = sorted(
        (pair for pair in zip(images, doubts, strict=True) if not pair[0].sample.correction),
        key=lambda pair: -pair[1].likely_error_px,
    )
    return [
        with_details(
            {
                "image": printable(path_cell(image.sample.path, sheet)),
                "label": image.details.get("label", ""),
                "reason": doubt.reason,
                "name": image.sample.name,
                "action": "label" if image.sample.is_root is None else "correct",
                "likely_error_px": doubt.likely_error_px,
                "unfamiliarity": image.record["unfamiliarity"],
            },
            {column: cell for column, cell in image.details.items() if column not in ("image", "label", "split")},
            {},
        )
        for image, doubt in ranked[: count or max(FEWEST_REVIEWED, -(-len(ranked) // 10))]
        if doubt.likely_error_px
    ]


def _jumps(images: Sequence[Measured], lengths: Sequence[float]) -> list[float]:
    """How far each falls short of its window's earlier visits. Roots fade from the model's sight before they die."""
    windows, jumps = defaultdict(list), [0.0] * len(images)
    for position, image in enumerate(images):
        if image.details.get("date"):
            windows[window_of(image.details), image.details.get("season")].append(image.details | {"at": position})
    for rows in windows.values():
        most = 0.0
        for visit in grouped(rows, ["date"]).values():
            length = statistics.fmean(lengths[row["at"]] for row in visit)
            most = max(most, length)
            for row in visit:
                jumps[row["at"]] = most - length
    return jumps
