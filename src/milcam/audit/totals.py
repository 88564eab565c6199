"""From the answers to each group's total and interval."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from milcam.audit.estimator import bound_total
from milcam.audit.sample import FEWEST_IN_A_STRATUM, AuditSample, Drawn
from milcam.audit.sampling import probabilities
from milcam.audit.units import Unit
from milcam.io.files import Record
from milcam.io.images import image_shape, read_mask, read_visible
from milcam.study.manifest import stamp
from milcam.traits.measure import measure

Lengths = dict[str, float]  # by unit of length: px and mm
Answers = Mapping[str, Lengths]  # by a unit's key
Group = tuple[str, ...]


def read_answers(sample: AuditSample, column: str = "", traced: Mapping[str, float] | None = None) -> Answers:
    """The confirmed masks, and else the lengths that another tool gave whole images, in `column`, by image."""
    parts = defaultdict(list)
    for unit in (unit for unit in sample.units if unit.image in traced) if traced else ():
        parts[unit.image].append(unit.length_px + 1)
    answers = {}
    for each in sample.drawn:
        if each.answer.exists():
            answers[each.unit.key] = _measured(each.answer, stamp(each.answer), each.unit)
        elif traced and each.unit.image in traced:
            # Any way of dealing an image's length among its parts leaves the total unbiased.
            length = traced[each.unit.image] * (each.unit.length_px + 1) / sum(parts[each.unit.image])
            pixels = length if column == "length_px" else length / each.unit.mm_per_px
            answers[each.unit.key] = {"px": pixels, "mm": pixels * each.unit.mm_per_px}
    return answers


class Totals:
    """The summary's columns for any set of images. One with too few answers gets no total."""

    def __init__(self, sample: AuditSample, answers: Answers) -> None:
        self._answers, self._drawn = answers, {each.unit.key for each in sample.drawn}
        self._chances: dict[str, float] = {}
        self._unready: set[str] = set()
        by_stratum = defaultdict(list)
        for each in sample.drawn:
            by_stratum[each.stratum].append(each)
        for index, units in enumerate(sample.members):
            self._chances |= (counted := _answered_in_order(by_stratum[index], answers))
            if len(counted) < min(FEWEST_IN_A_STRATUM, len(units)):
                self._unready.update(unit.key for unit in units)

    def of(self, units: Sequence[Unit]) -> Record:
        keys = [unit.key for unit in units]
        counted = [(unit, self._chances[key]) for unit, key in zip(units, keys, strict=True) if key in self._chances]
        counts = {"audit_drawn": len(self._drawn.intersection(keys)), "audit_counted": len(counted)}
        return counts | _columns(units, counted if self._unready.isdisjoint(keys) else [], self._answers)


def audited_totals(sample: AuditSample, answers: Answers) -> dict[Group, Record]:
    groups, totals = defaultdict(list), Totals(sample, answers)
    for unit in sample.units:
        groups[unit.group].append(unit)
    return {group: totals.of(units) for group, units in groups.items()}


def _answered_in_order(drawn: list[Drawn], answers: Answers) -> dict[str, float]:
    """Probabilities by key, up to the first with no answer: what a user skips is no random part of the rest."""
    count = next((place for place, each in enumerate(drawn) if each.unit.key not in answers), len(drawn))
    if count == len(drawn):
        return {each.unit.key: each.probability for each in drawn}
    chances = probabilities(np.array([each.weight for each in drawn[:count]]), drawn[count].ticket)
    return dict(zip((each.unit.key for each in drawn), chances.tolist(), strict=False))


def _columns(units: Sequence[Unit], counted: list[tuple[Unit, float]], answers: Answers) -> Record:
    columns: Record = {}
    for measure_in in ("px", "mm"):
        predicted, audited = (
            np.array([unit.length_px * (unit.mm_per_px if measure_in == "mm" else 1) for unit in among])
            for among in (units, [unit for unit, _ in counted])
        )
        true = np.array([answers[unit.key][measure_in] for unit, _ in counted])
        is_known = np.isfinite(predicted).all() and np.isfinite(true).all()
        interval = (
            bound_total(predicted, audited, true, np.array([chance for _, chance in counted])) if is_known else None
        )
        names = (f"audited_length_{measure_in}{ending}" for ending in ("", "_low", "_high"))
        columns |= dict(zip(names, interval or [None] * 3, strict=True))
    return columns


@lru_cache(4096)
def _measured(answer: Path, saved: object, unit: Unit) -> Lengths:
    """`saved` tells the cache of a new answer."""
    mask = read_mask(answer, (unit.box.height, unit.box.width))
    visible = read_visible(Path(unit.exclude), image_shape(Path(unit.path)))[unit.box.slices] if unit.exclude else None
    traits = measure(mask, unit.pixel_size, visible)
    return {name: np.nan if (length := traits[f"length_{name}"]) is None else length for name in ("px", "mm")}
