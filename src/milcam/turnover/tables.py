"""The shards' records as tables: one row an image, an interval, a root, and a root's sighting."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from milcam.errors import refuse
from milcam.io.files import Record, with_details
from milcam.predict.groups import text_of
from milcam.predict.summary import UNITS
from milcam.study.manifest import Sample
from milcam.turnover.series import into_series, place_of

PLACE = ("experiment", "tube", "window")
FRAME = ("x", "y", "xx", "xy", "yx", "yy", "residual_px", "reason")
AMOUNTS = ("standing", "produced", "lost", "standing_before")


@dataclass
class Tables:
    alignment: list[Record] = field(default_factory=list)
    traits: list[Record] = field(default_factory=list)
    changes: list[Record] = field(default_factory=list)
    roots: list[Record] = field(default_factory=list)
    sightings: list[Record] = field(default_factory=list)
    failures: list[Record] = field(default_factory=list)

    @cached_property
    def unit(self) -> str:
        """Millimetres only if every image has a scale."""
        return "mm" if all(row["length_mm"] is not None for row in self.traits) else "px"


def gathered(
    windows: Iterable[Record], samples: Sequence[Sample], details: Sequence[Record], predicted: Sequence[Record]
) -> Tables:
    """`details` describe the samples, and `predicted` are the records of `predict`, which say why it failed."""
    errors = {record["name"]: record["error"] for record in predicted if "error" in record}
    tables, described = Tables(), {sample.name: own for sample, own in zip(samples, details, strict=True)}
    window_of_image = {visit["name"]: window for window in windows for visit in window["visits"]}
    for number, series in enumerate(into_series(samples), start=1):
        window = window_of_image[series[0].name]
        by_name = {visit["name"]: visit for visit in window["visits"]}
        for sample in series:
            visit, own = by_name[sample.name], described[sample.name]
            tables.alignment.append(
                {"image": sample.image, "name": sample.name}
                | {column: own.get(column) for column in (*PLACE, "date")}
                | {"series": number if place_of(sample) else None, "aligned": "x" in visit}
                | {column: visit.get(column) for column in FRAME}
            )
            if "error" in visit:
                tables.failures.append({"image": sample.image, "error": errors.get(sample.name, visit["error"])})
            else:
                tables.traits.append(with_details({}, own, visit["traits"]))
        visits = [described[visit["name"]] for visit in window["visits"]]
        tables.changes += [_change(interval, visits, number) for interval in window["intervals"]]
        for root_number, root in enumerate(window["roots"], start=1):
            identity = {"series": number, "root": root_number}
            tables.roots.append(_root(identity, root, visits))
            tables.sightings += [_sighting(identity, sighting, visits) for sighting in root["sightings"]]
    if not tables.traits:
        refuse(["No image could be read.", *(failure["error"] for failure in tables.failures)])
    return tables


def _day(visit: Record) -> int:
    return date.fromisoformat(visit["date"]).toordinal()


def _change(interval: Record, visits: Sequence[Record], series: int) -> Record:
    earlier, later = visits[interval["earlier"]], visits[interval["later"]]
    days = _day(later) - _day(earlier)
    row: Record = {"series": series, "earlier_image": earlier["image"], "earlier_date": earlier["date"], "days": days}
    for unit in UNITS:
        row |= {f"{amount}_{unit}": interval.get(f"{amount}_{unit}") for amount in AMOUNTS}
        row[f"shared_area_{unit}2"] = area = interval.get(f"shared_area_{unit}2")
        for rate, amount in (("production", "produced"), ("loss", "lost")):
            row[rate_column(rate, unit)] = row[f"{amount}_{unit}"] / area / days if area else None
    return with_details({}, later, row)


def rate_column(rate: str, unit: str) -> str:
    return f"{rate}_{unit}_per_{unit}2_day"


def _root(identity: Record, root: Record, visits: Sequence[Record]) -> Record:
    """A root came, and went, halfway between a visit that showed it and the next that showed its place empty."""
    first, last = (visits[root["sightings"][end]["visit"]] for end in (0, -1))
    before, after = (None if root[key] is None else visits[root[key]] for key in ("absent_before", "absent_after"))
    row = {
        "first_image": first["image"],
        "last_image": last["image"],
        "first_date": first["date"],
        "last_date": last["date"],
        "absent_before": before and before["date"],
        "absent_after": after and after["date"],
        "birth_known": before is not None,
        "censored": after is None,
        "lifespan_days": (_day(last) + _day(after or last) - _day(first) - _day(before)) / 2 if before else None,
        "sightings": len(root["sightings"]),
    }
    for unit in UNITS:
        row[f"first_diameter_{unit}"] = root["sightings"][0].get(f"diameter_{unit}")
        for size in (f"length_{unit}", f"diameter_{unit}"):
            row[f"largest_{size}"] = max((own[size] for own in root["sightings"] if size in own), default=None)
    return with_details(identity, {column: cell for column, cell in first.items() if column != "image"}, row)


def _sighting(identity: Record, sighting: Record, visits: Sequence[Record]) -> Record:
    sizes = (f"{size}_{unit}" for unit in UNITS for size in ("length", "diameter"))
    where = {column: text_of(visits[sighting["visit"]], column) for column in (*PLACE, "date", "image")}
    return identity | where | {column: sighting.get(column) for column in (*sizes, "x", "y")}
