"""Splits that keep a tube's images together, and that stay as they were first given.

They depend on no seed and no row order, and on masks only where masks are what training learns from.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from milcam.study.manifest import Sample, Study, stable_hash

FEWEST_GROUPS = 5
SHARES = {"test": 0.15, "val": 0.1}
TRAIN_OR_CHECK = "train or check"
LEVELS = (("tube",), ("tube", "window"), ())

Group = list[Sample]
Weigh = Callable[[Sample], list[object]]  # what an image adds to a split: each of its labels, say


def assign_splits(study: Study, supervision: str, check_share: float, given: Mapping[str, str]) -> list[Sample]:
    """Give each image one of train, check, val and test. Check images are held out of train.

    `given` holds earlier runs' splits by image. The sheet's own column goes before them.
    """

    def labels(sample: Sample) -> list[object]:
        return [region.is_root for region in study.regions[sample.name]]

    def masks(sample: Sample) -> list[object]:
        return ["mask"] * bool(sample.mask)

    shares = ({} if any(sample.split for sample in study.samples) else SHARES) | {"check": check_share}
    splits = {sample.name: sample.split or "train" for sample in study.samples}
    for split, share in shares.items():
        pool = [sample for sample in study.samples if splits[sample.name] == "train"]
        is_held = {
            sample.name: given[sample.image] == split
            for sample in pool
            if sample.image in given and (split, given[sample.image]) != ("check", TRAIN_OR_CHECK)
        }
        is_held = _inherited(pool, is_held)
        is_held |= _hold_out(pool, masks if supervision == "masks" and split != "check" else labels, share, is_held)
        if supervision == "labels":
            # Or all that is labelled later would go to training.
            rest = [sample for sample in pool if not labels(sample)]
            is_held |= _hold_out(rest, lambda _: ["image"], share, is_held)
        splits |= {name: split for name, held in is_held.items() if held}
    return [replace(sample, split=splits[sample.name]) for sample in study.samples]


def _inherited(samples: Sequence[Sample], is_held: Mapping[str, bool]) -> dict[str, bool]:
    """A new image goes where its tube went, or else its window, if they went whole."""
    inherited = dict(is_held)
    for columns in LEVELS[:-1]:
        groups = _grouped(samples, columns)
        for group in groups if _described(groups, columns) >= FEWEST_GROUPS else []:
            if len(sides := {is_held[sample.name] for sample in group if sample.name in is_held}) == 1:
                inherited = dict.fromkeys((sample.name for sample in group), *sides) | inherited
    return inherited


def _hold_out(samples: Sequence[Sample], weigh: Weigh, share: float, is_held: Mapping[str, bool]) -> dict[str, bool]:
    """Take whole open groups until each label has its share, always leaving training most of each label."""

    def weight(group: Sequence[Sample]) -> Counter[object]:
        return Counter(label for sample in group for label in weigh(sample))

    total, taken = weight(samples), weight([sample for sample in samples if is_held.get(sample.name)])
    decided: dict[str, bool] = {}
    for group in _coarsest_groups(samples, weigh):
        more = weight(open_ := [sample for sample in group if sample.name not in is_held])
        wanted = any(taken[label] + 0.5 < share * total[label] for label in more)
        affordable = all(taken[label] + more[label] <= max(0.34, 2 * share) * total[label] for label in more)
        if held := wanted and affordable and all(taken[label] + more[label] < total[label] for label in more):
            taken += more
        decided |= dict.fromkeys((sample.name for sample in open_), held)
    return decided


def _coarsest_groups(samples: Sequence[Sample], weigh: Weigh) -> list[Group]:
    for columns in LEVELS:
        groups = [group for group in _grouped(samples, columns) if any(map(weigh, group))]
        if _described(groups, columns) >= FEWEST_GROUPS:
            break
    return groups


def _grouped(samples: Sequence[Sample], columns: tuple[str, ...]) -> list[Group]:
    """In an order of their own. An image that lacks these columns stands alone."""
    groups = defaultdict(list)
    for sample in samples:
        is_known = columns and sample.detail(columns[-1])
        groups["/".join(map(sample.detail, columns)) if is_known else sample.image].append(sample)
    return [groups[key] for key in sorted(groups, key=stable_hash)]


def _described(groups: Sequence[Group], columns: tuple[str, ...]) -> int:
    return sum(not columns or bool(group[0].detail(columns[-1])) for group in groups)
