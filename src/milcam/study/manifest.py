"""A study as one run sees it: its images, their labelled regions and their splits. Jobs never read a sheet."""

import hashlib
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from milcam.io.boxes import Box

IMAGES_PER_SHARD = 100
MOST_SHARDS = 48
MOST_CHECK_IMAGES = 200
MOST_JUDGED_IMAGES = 3000
PREVIEW_IMAGES = 6


@dataclass(frozen=True)
class Sample:
    image: str  # as the sheet gives it
    path: Path
    place: str  # the sheet and row, for messages
    name: str = ""  # names its mask; unique among the samples
    is_root: bool | None = None
    split: str = ""
    mask: Path | None = None
    exclude: Path | None = None
    correction: Path | None = None
    unusable: str = ""  # why, if the user has set it aside
    details: tuple[tuple[str, str], ...] = ()  # the further columns, passed through to the tables

    def detail(self, column: str) -> str:
        return dict(self.details).get(column, "")


@dataclass(frozen=True)
class Region:
    box: Box | None  # None is the whole image
    is_root: bool
    place: str

    @property
    def slices(self) -> tuple[slice, slice]:
        return self.box.slices if self.box else (slice(None), slice(None))


@dataclass(frozen=True)
class Study:
    samples: list[Sample]
    regions: dict[str, list[Region]]
    unusable: tuple[Sample, ...] = ()  # they are in nothing else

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
        if kind == "evaluated":
            labelled = {sample.name for sample in [*self.judged_samples(), *self.check_samples()]}
            return [sample for sample in self.samples if sample.mask or sample.name in labelled]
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
            "correction": lambda sample: stamp(sample.correction),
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


def stamp(path: Path | None) -> tuple[int, int] | None:
    """Size and time, compared for equality: a replacement may well be older than the file it replaces."""
    if path is None or not os.path.exists(path):
        return None
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big")


def shuffled(samples: Iterable[Sample]) -> list[Sample]:
    return sorted(samples, key=lambda sample: stable_hash(sample.image))


def shard_count(images: int, per_shard: int = IMAGES_PER_SHARD) -> int:
    return min(MOST_SHARDS, math.ceil(images / per_shard))


def season_shard_count(samples: Sequence[Sample]) -> int:
    """Starting a job costs as much as dozens of small frames, so a shard takes up to five times as many of those."""
    sizes = [(stamp(sample.path) or [0])[0] for sample in samples[:: -(-len(samples) // 100)]]
    weight = min(1, max(0.2, sum(sizes) / len(sizes) / 1e6))
    # A new number of shards redoes them all, so it only ever doubles.
    return min(MOST_SHARDS, 1 << (shard_count(math.ceil(weight * len(samples))) - 1).bit_length())


def into_shards(samples: Sequence[Sample], count: int | None = None) -> list[list[Sample]]:
    """An image keeps its shard while the number of shards stays the same."""
    shards: list[list[Sample]] = [[] for _ in range(count or shard_count(len(samples)))]
    for sample in sorted(samples, key=lambda sample: sample.image):
        shards[stable_hash(sample.image) % len(shards)].append(sample)
    return shards
