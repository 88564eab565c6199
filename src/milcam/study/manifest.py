"""A study: its images, their labelled regions and their splits, checked before any work starts."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from milcam.errors import InputError
from milcam.study.regions import Region, labelled_regions
from milcam.study.samples import Sample, read_samples, with_tube_exclusions
from milcam.study.splits import assign_splits, stable_hash

IMAGES_PER_SHARD = 100
MOST_SHARDS = 48
MOST_CHECK_IMAGES = 200
MOST_JUDGED_IMAGES = 3000
PREVIEW_IMAGES = 6


@dataclass(frozen=True)
class Study:
    samples: list[Sample]
    regions: dict[str, list[Region]]

    def in_split(self, *splits: str) -> list[Sample]:
        return [sample for sample in self.samples if sample.split in splits]

    def masked(self, split: str) -> list[Sample]:
        return [sample for sample in self.in_split(split) if sample.mask]

    def selection(self, kind: str) -> list[Sample]:
        """The images that a sharded rule works through."""
        if kind == "all":
            return self.samples
        if kind == "scored":
            return self.scored_samples()
        # Thresholds are fitted on the validation masks, or else on held-out soil.
        return self.masked("test") + ([] if kind == "test" else self.masked("val") or self.check_samples())

    def shard(self, kind: str, number: str) -> list[Sample]:
        return into_shards(self.selection(kind))[int(number)]

    def training_samples(self, supervision: str) -> list[Sample]:
        """In an order that does not depend on the sheet's."""
        usable = [
            sample
            for sample in self.in_split("train")
            if (sample.mask if supervision == "masks" else self.regions[sample.name])
        ]
        return sorted(usable, key=lambda sample: sample.image)

    def check_samples(self) -> list[Sample]:
        """A bounded set of labelled images that training never sees."""
        labelled = [sample for sample in self.in_split("check") if self.regions[sample.name]]
        return shuffled(labelled)[:MOST_CHECK_IMAGES]

    def calibration_samples(self) -> list[Sample]:
        return shuffled(self.masked("val"))[:MOST_CHECK_IMAGES]

    def judged_samples(self) -> list[Sample]:
        """The labelled images whose masks are compared with their labels, unseen ones first."""
        labelled = shuffled(sample for sample in self.samples if self.regions[sample.name])
        return sorted(labelled, key=lambda sample: sample.split == "train")[:MOST_JUDGED_IMAGES]

    def previews(self) -> list[Sample]:
        """The images that the report shows at every stage: unseen ones with roots and masks first."""
        return sorted(
            shuffled(self.samples), key=lambda sample: (sample.split == "train", not sample.mask, not sample.is_root)
        )[:PREVIEW_IMAGES]

    def scored_samples(self) -> list[Sample]:
        """The images whose score maps are kept at every stage."""
        extra = {sample.name for sample in [*self.check_samples(), *self.previews()]}
        return [sample for sample in self.samples if (sample.mask and sample.split != "train") or sample.name in extra]

    def digest(self, samples: Iterable[Sample], *aspects: str) -> str:
        """Changes when one of these images is replaced, or one of the named aspects of it changes."""
        describe = {
            "name": lambda sample: sample.name,
            "labels": lambda sample: [(region.box, region.is_root) for region in self.regions[sample.name]],
            "split": lambda sample: sample.split,
            "mask": lambda sample: stamp(sample.mask),
            "details": lambda sample: (sample.is_root, sample.details),
        }
        rows = sorted(
            repr(
                [
                    sample.image,
                    stamp(sample.path),
                    stamp(sample.exclude),
                    *(describe[aspect](sample) for aspect in aspects),
                ]
            )
            for sample in samples
        )
        return hashlib.sha256("\n".join(rows).encode()).hexdigest()


def load_study(config: Mapping[str, Any]) -> Study:
    if not config["samples"]:
        raise InputError("No samples sheet. Name one with --config samples=SHEET; config/README.md describes it.")
    samples = read_samples(Path(config["samples"]))
    if config["exclusions"]:
        samples = with_tube_exclusions(samples, Path(config["exclusions"]))
    regions = labelled_regions(samples, Path(config["tile_labels"]) if config["tile_labels"] else None)
    study = Study(assign_splits(samples, regions, config["check_share"]), regions)
    require_examples(study, config)
    return study


def stamp(path: Path | None) -> tuple[int, int] | None:
    """Size and time, compared for equality: a replacement may well be older than the file it replaces."""
    if path is None:
        return None
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def shuffled(samples: Iterable[Sample]) -> list[Sample]:
    return sorted(samples, key=lambda sample: stable_hash(sample.image))


def shard_count(images: int, per_shard: int = IMAGES_PER_SHARD) -> int:
    return min(MOST_SHARDS, math.ceil(images / per_shard))


def into_shards(samples: Sequence[Sample], count: int | None = None) -> list[list[Sample]]:
    """An image keeps its shard while the number of shards stays the same."""
    shards: list[list[Sample]] = [[] for _ in range(count or shard_count(len(samples)))]
    for sample in sorted(samples, key=lambda sample: sample.image):
        shards[stable_hash(sample.image) % len(shards)].append(sample)
    return shards


def require_examples(study: Study, config: Mapping[str, Any]) -> None:
    training = study.training_samples(config["supervision"])
    if config["supervision"] == "masks":
        if not training:
            raise InputError(f"{config['samples']}: supervision is 'masks', but no train image has one. Add masks.")
        return
    labels = {region.is_root for sample in training for region in study.regions[sample.name]}
    for is_root, label, holds in ((False, "soil", "no root at all"), (True, "root", "a root")):
        if is_root not in labels:
            raise InputError(
                f"{config['samples']}: no {label} example to train on. Label some train images that hold {holds} "
                f"as {label}, or label parts of images (tile_labels=SHEET). `milcam label` does either."
            )
