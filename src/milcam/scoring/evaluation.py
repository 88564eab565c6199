"""Each method's masks against the traced ones, pooled and per image."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from milcam.io.archives import Archives
from milcam.io.files import Record
from milcam.io.images import Mask, Scores, decode_png, image_shape, read_mask, read_visible, resize
from milcam.io.maps import decode_map
from milcam.masks.corrections import read_correction
from milcam.parallel import progress, threaded
from milcam.scoring import scores
from milcam.scoring.scores import Counts
from milcam.study.manifest import Sample

SPLIT_ORDER = ("test", "val", "check", "train")
CENTRE_LINE_COLUMNS = ("line_near_truth", "line_claimed", "line_near_claim", "line_present")


class Method(NamedTuple):
    """A way from a stored map to a mask.

    `fpr` cuts where the validation masks, or else held-out soil, reach the chosen false positive rate.
    `test_fpr` reads that point from the test curve. `delivered` is the finished mask, and needs no map.
    """

    name: str
    source: str
    cut: Literal["fpr", "test_fpr", "delivered"] | Callable[[Scores], Mask]

    @property
    def is_cut_at_fpr(self) -> bool:
        return self.cut in ("fpr", "test_fpr")


@dataclass
class Results:
    """One variant's stored maps and delivered masks."""

    maps: Archives
    masks: Archives

    def scores(self, source: str, sample: Sample) -> Scores:
        return resize(decode_map(self.maps[f"{source}/{sample.name}"]), image_shape(sample.path))

    def mask(self, sample: Sample) -> Mask:
        return decode_png(self.masks[sample.name]) > 0


def argmax(logits: Scores) -> Mask:
    return logits > 0


def score_masks(
    masked: Sequence[Sample], results: Results, methods: Sequence[Method], thresholds: dict[str, float], threads: int
) -> list[Record]:
    """One record for each method and image."""
    usable = [method for method in methods if method.name in thresholds or not method.is_cut_at_fpr]

    def score_image(sample: Sample) -> list[Record]:
        truth, visible = traced(sample)
        stored = cache(lambda source: results.scores(source, sample))
        true_line, records = scores.CentreLine(truth), []
        # No maps are kept for the train images, of which there may be very many.
        for method in (method for method in usable if sample.split != "train" or method.cut == "delivered"):
            mask = cut(method, thresholds, stored, lambda: results.mask(sample)) & visible
            line = dict(zip(CENTRE_LINE_COLUMNS, scores.CentreLine(mask).counts_against(true_line), strict=True))
            names = {"method": method.name, "image": sample.image, "split": sample.split}
            records.append(names | asdict(Counts.of(mask[visible], truth[visible])) | line)
        return records

    scored = progress(threaded(score_image, masked, threads), "Scoring masks", len(masked))
    return [record for records in scored for record in records]


def cut(
    method: Method, thresholds: dict[str, float], stored: Callable[[str], Scores], delivered: Callable[[], Mask]
) -> Mask:
    if callable(method.cut):
        return method.cut(stored(method.source))
    return delivered() if method.cut == "delivered" else stored(method.source) > thresholds[method.name]


def counts_of(record: Record) -> Counts:
    return Counts(*(record[field.name] for field in fields(Counts)))


def pooled(records: Sequence[Record]) -> Record:
    """The scores of all these images' pixels together."""
    line = np.sum([[record[column] for column in CENTRE_LINE_COLUMNS] for record in records], axis=0)
    return sum(map(counts_of, records), Counts()).metrics() | {"centre_line_f1": scores.centre_line_f1(line)}


def summary(images: Iterable[Record]) -> list[Record]:
    """One row for each split and method, the least seen split first."""
    groups = defaultdict(list)
    for record in sorted(images, key=lambda record: SPLIT_ORDER.index(record["split"])):
        groups[record["split"], record["method"]].append(record)
    rows = []
    for (split, method), records in groups.items():
        root_free = [counts for counts in map(counts_of, records) if not counts.hits + counts.misses]
        rows.append(
            {"method": method, "split": split, "images": len(records)}
            | pooled(records)
            | {
                "mean_image_f1": float(np.mean([counts_of(record).metrics()["f1"] for record in records])),
                "root_free_fpr": sum(root_free, Counts()).metrics()["fpr"] if root_free else None,
            }
        )
    return rows


def traced(sample: Sample) -> tuple[Mask, Mask]:
    """The true roots, and the pixels that count. Those that the user corrected in a train image taught the model."""
    assert sample.mask
    visible = read_visible(sample.exclude, image_shape(sample.path))
    if sample.correction and sample.split == "train":
        visible = visible & ~np.logical_or(*read_correction(sample.correction, visible.shape))
    return read_mask(sample.mask, visible.shape) & visible, visible
