"""Which images to offer first: those that a model would learn most from, then a spread over tubes and dates."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import TypeVar

from milcam.errors import InputError
from milcam.io.model import DESCRIPTION
from milcam.sheets.reading import read_sheet
from milcam.study.manifest import Sample, shuffled

T = TypeVar("T")
REVIEW = Path("results", "predict", "review.tsv")
REVIEW_SECONDS, MOST_REVIEWED = 6, 30


def spread(samples: Sequence[Sample]) -> list[Sample]:
    """Every tube once before any twice, and each tube through its dates from a different start."""
    tubes = []
    for number, own in enumerate(
        _grouped(shuffled(samples), lambda each: each.detail("experiment") + "/" + each.detail("tube"))
    ):
        dates = _grouped(own, lambda sample: sample.detail("date"))
        start = number % len(dates)
        tubes.append(in_turn(dates[start:] + dates[:start]))
    return in_turn(tubes)


def in_turn(groups: Iterable[Iterable[T]]) -> list[T]:
    return [item for turn in zip_longest(*groups) for item in turn if item is not None]


def review_list(model: Path, unlabelled: Sequence[Sample]) -> dict[Path, str]:
    """Images, each with its reason: `predict`'s list if this model made it, or else the pick of a few seconds' look."""
    if not (model / DESCRIPTION).exists():
        return {}
    if REVIEW.exists() and REVIEW.stat().st_mtime >= (model / DESCRIPTION).stat().st_mtime:
        rows = read_sheet(REVIEW, ("image", "reason"))
        return {row.path("image"): row.text("reason") for row in rows if row.path("image").exists()}

    from milcam.predict.model import load_model
    from milcam.predict.store import analyse
    from milcam.predict.tables import review_rows

    loaded, records, deadline = load_model(model, "cpu"), [], time.monotonic() + REVIEW_SECONDS
    for sample in unlabelled:
        if time.monotonic() > deadline:
            break
        with suppress(InputError):
            result = analyse(loaded, sample)
            doubts = {"uncertainty": result.uncertainty, "unfamiliarity": result.unfamiliarity}
            records.append({"image": sample.image, "name": sample.name, "path": sample.path} | doubts)
    picked = review_rows(records, min(MOST_REVIEWED, -(-len(records) // 3)), Path(REVIEW.name))
    return {Path(row["image"]): row["reason"] for row in picked}


def _grouped(samples: Iterable[Sample], key: Callable[[Sample], str]) -> list[list[Sample]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[key(sample)].append(sample)
    return [groups[name] for name in sorted(groups)]
