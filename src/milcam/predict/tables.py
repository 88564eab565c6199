"""A season's measurements, gathered from the shards: traits by image, and length by window and visit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from milcam.errors import InputError, refuse
from milcam.io.files import Record, read_json, with_details
from milcam.predict.groups import grouped, natural, shared_columns, text_of, window_of
from milcam.predict.summary import per_area, unit_of
from milcam.study.manifest import Sample

VISIT_COLUMNS = ("experiment", "tube", "window", "depth_cm", "date")


class Measured(NamedTuple):
    sample: Sample
    details: Record  # what `described` gives
    record: Record  # what its shard found


@dataclass
class Season:
    images: list[Measured]
    failures: list[Record]
    blank: Sequence[str] = ()  # those of the failures that were read, but show nothing

    @cached_property
    def rows(self) -> list[Record]:
        """Those of traits.tsv."""
        return [with_details({}, image.details, image.record["traits"]) for image in self.images]

    @cached_property
    def columns(self) -> list[str]:
        """Those that describe an image and were not measured."""
        known = dict.fromkeys(name for image in self.images for name in image.details if text_of(image.details, name))
        return [name for name in known if name != "image" and name not in self.images[0].record["traits"]]

    @cached_property
    def unit(self) -> str:
        return unit_of(self.rows)


def read_records(shards: Iterable[Path]) -> dict[str, Record]:
    """By the image's name. Only a batch with no readable image is an error."""
    records = {record["name"]: record for record in chain.from_iterable(map(read_json, shards))}
    if all("error" in record for record in records.values()):
        verb = "measured" if any(record["is_unusable"] for record in records.values()) else "read"
        refuse([f"No image could be {verb}.", *(record["error"] for record in records.values())])
    return records


def gathered(shards: Iterable[Path], samples: Sequence[Sample], details: Sequence[Record]) -> Season:
    records = read_records(shards)
    if any(sample.name not in records for sample in samples):
        raise InputError("New images were missed, as when .snakemake/ is lost. Add --forcerun predict_images.")
    images = [Measured(sample, own, records[sample.name]) for sample, own in zip(samples, details, strict=True)]
    images.sort(key=lambda image: natural(image.sample.image))
    failed = [image for image in images if "error" in image.record]
    return Season(
        [image for image in images if "error" not in image.record],
        [{"image": image.sample.image, "error": image.record["error"]} for image in failed],
        [image.sample.image for image in failed if image.record["is_unusable"]],
    )


def visit_rows(season: Season) -> list[Record]:
    """One row for each tube, window and date, with the change since that window's previous visit."""
    unit, rows = season.unit, list[Record]()
    length, area = f"length_{unit}", f"visible_area_{unit}2"
    placed = (row | {"place": " ".join(window_of(row))} for row in season.rows if row.get("tube"))
    for own in grouped(placed, ["place", "date"]).values():
        row: Record = {column: own[0].get(column) for column in VISIT_COLUMNS} | {"images": len(own)}
        row |= {name: sum(each[name] for each in own) for name in (length, area)}
        row[per_area(unit)] = row[length] / row[area] if row[area] else None
        last = rows[-1] if rows and row["date"] and window_of(rows[-1]) == window_of(row) else None
        days = (date.fromisoformat(row["date"]) - date.fromisoformat(last["date"])).days if last else None
        # With an image missing or repeated, the difference would be no growth.
        change = row[length] - last[length] if last and last["images"] == row["images"] else None
        row |= {"days_since_last": days, f"change_{unit}": change}
        further = (column for column in shared_columns([own], season.columns) if column not in VISIT_COLUMNS)
        rows.append(with_details(row, {column: own[0].get(column) for column in further}, {}))
    return rows
