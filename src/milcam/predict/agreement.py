"""How well the model's own lengths agree with traced ones, on images that it did not learn from first."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from milcam.io.files import Record, with_details
from milcam.predict.bias import Pair, bias_statistics, deviation, line_fit
from milcam.predict.groups import grouped
from milcam.predict.summary import TIME_COLUMNS, first_of
from milcam.predict.tables import Measured, Season
from milcam.study.tracings import Tracings

UNSEEN, TRAINING, UNKNOWN = "unseen", "training", "unknown"


class Comparison(NamedTuple):
    images: list[Record]
    agreement: list[Record]  # the first row is the one to quote
    tracers: list[Record]
    unmatched: list[str]  # traced, but not measured


def compare(season: Season, tracings: Tracings | None, by: Sequence[str]) -> Comparison:
    """An image that the sheet of traced lengths lacks is compared with its mask, if it has one."""
    column = tracings.column if tracings else f"length_{season.unit}"
    by_tracer, unit = tracings.by_tracer if tracings else {}, column.removeprefix("length_")
    sets, rows = defaultdict(list), []
    for image in (image for image in season.images if image.record["own"][column] is not None):
        if lengths := by_tracer.get(image.sample.image):
            source, traced = "traced_lengths", list(lengths.values())
        elif "traced" in image.record:
            source, traced = "mask", [image.record["traced"][column]]
        else:
            continue
        sets[_set_of(image)].append(pair := Pair(image.details, image.record["own"][column], traced))
        first = {"image": image.sample.image, f"traced_{column}": pair.theirs, column: pair.ours, "set": _set_of(image)}
        first |= {"traced_from": source, "tracings": len(traced), f"traced_sd_{unit}": deviation(traced)}
        rows.append(with_details(first, {name: cell for name, cell in image.details.items() if name != "image"}, {}))
    if not rows:
        return Comparison([], [], [], [*tracings.unmatched, *by_tracer] if tracings else [])
    compared = {row["image"] for row in rows}
    columns = ["split", first_of(TIME_COLUMNS, by) or "campaign", "depth_class", *by]
    return Comparison(
        rows,
        _agreement_rows({name: sets[name] for name in (UNSEEN, UNKNOWN, TRAINING) if name in sets}, unit, columns),
        _tracer_rows(tracings) if tracings and tracings.names_tracers else [],
        [*tracings.unmatched, *(image for image in by_tracer if image not in compared)] if tracings else [],
    )


def _set_of(image: Measured) -> str:
    return {"train": TRAINING, "": UNKNOWN}.get(image.sample.split, UNSEEN)


def _agreement_rows(sets: dict[str, list[Pair]], unit: str, by: Sequence[str]) -> list[Record]:
    """Each set, all together, and then the first set by each column that it differs in."""
    leading, pairs = next(iter(sets.items()))
    parts = [(name, "", "", own) for name, own in sets.items()]
    if len(sets) > 1:
        parts.append(("all", "", "", [pair for own in sets.values() for pair in own]))
    by_image = {pair.details["image"]: pair for pair in pairs}
    for column in dict.fromkeys(by):
        if len(groups := grouped((pair.details for pair in pairs), [column])) > 1:
            parts += [(leading, column, key, [by_image[row["image"]] for row in own]) for (key,), own in groups.items()]
    return [
        {"images": len(own), "unit": unit, "set": name, "by": column, "group": group} | bias_statistics(own)
        for name, column, group, own in parts
    ]


def _tracer_rows(tracings: Tracings) -> list[Record]:
    """Each tracer against the median of the others: the yardstick for the model's figures."""
    lengths = defaultdict(list)
    for by_tracer in tracings.by_tracer.values():
        for tracer, length in by_tracer.items():
            if others := [value for other, value in by_tracer.items() if other != tracer]:
                lengths[tracer].append((length, statistics.median(others)))
    rows = [{"tracer": tracer, "images": len(own)} | line_fit(*np.transpose(own)) for tracer, own in lengths.items()]
    return [row for (row,) in grouped(rows, ["tracer"]).values()]
