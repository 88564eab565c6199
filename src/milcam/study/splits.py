"""Splits that keep a tube's images together. They depend on no mask, no seed and no row order."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from milcam.study.regions import Region
from milcam.study.samples import Sample

FEWEST_GROUPS = 5
SHARES = {"test": 0.15, "val": 0.1}


def assign_splits(samples: Sequence[Sample], regions: Mapping[str, list[Region]], check_share: float) -> list[Sample]:
    """Give each image one of train, check, val and test. Check images are held out of train."""
    shares = ({} if any(sample.split for sample in samples) else SHARES) | {"check": check_share}
    splits = {sample.name: sample.split or "train" for sample in samples}
    for split, share in shares.items():
        training = [sample for sample in samples if splits[sample.name] == "train"]
        splits |= {sample.name: split for sample in _hold_out(training, regions, share)}
    return [replace(sample, split=splits[sample.name]) for sample in samples]


def stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big")


def _hold_out(samples: Sequence[Sample], regions: Mapping[str, list[Region]], share: float) -> list[Sample]:
    """Take whole groups until each label has its share, always leaving training most of each label."""

    def labels(group: Sequence[Sample]) -> Counter[bool]:
        return Counter(region.is_root for sample in group for region in regions[sample.name])

    total = labels(samples)
    taken: Counter[bool] = Counter()
    held: list[Sample] = []
    for group in _groups(samples, regions):
        more = labels(group)
        wanted = any(taken[label] + 0.5 < share * total[label] for label in more)
        affordable = all(taken[label] + more[label] <= max(0.34, 2 * share) * total[label] for label in more)
        if wanted and affordable and all(taken[label] + more[label] < total[label] for label in more):
            taken += more
            held += group
    return held


def _groups(samples: Sequence[Sample], regions: Mapping[str, list[Region]]) -> list[list[Sample]]:
    for columns in (("tube",), ("tube", "window"), ()):
        groups = defaultdict(list)
        for sample in samples:
            known = columns and sample.detail(columns[-1])
            groups["/".join(map(sample.detail, columns)) if known else sample.image].append(sample)
        labelled = [key for key, group in groups.items() if any(regions[sample.name] for sample in group)]
        described = sum(not columns or bool(groups[key][0].detail(columns[-1])) for key in labelled)
        if described >= FEWEST_GROUPS:
            break
    return [groups[key] for key in sorted(labelled, key=stable_hash)]
