"""The tables that researchers publish: traits by image, and length by tube, depth and date."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import chain
from pathlib import Path

import numpy as np

from milcam.errors import refuse
from milcam.io.files import Record, read_json, with_details
from milcam.sheets.reading import path_cell

PLACE = ("experiment", "tube", "window")


def gathered(shards: Iterable[Path]) -> tuple[list[Record], list[Record]]:
    """The measured images, and the failures. Only a batch with no readable image is an error."""
    records = sorted(chain.from_iterable(map(read_json, shards)), key=lambda record: natural(record["image"]))
    measured = [record for record in records if "error" not in record]
    failures = [{"image": record["image"], "error": record["error"]} for record in records if "error" in record]
    if not measured:
        refuse(["No image could be read.", *(failure["error"] for failure in failures)])
    return measured, failures


def natural(text: str) -> list[str]:
    """Sorts tube 2 before tube 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text)]


def trait_rows(records: Sequence[Record]) -> list[Record]:
    return [with_details({"image": record["image"]}, record["details"], record["traits"]) for record in records]


def unit_of(records: Sequence[Record]) -> str:
    """Lengths are added up in millimetres only if every image has a scale."""
    return "mm" if all(record["pixel_size"] for record in records) else "px"


def visit_rows(records: Sequence[Record]) -> list[Record]:
    """One row for each tube, window and date, with the change since that window's previous visit."""
    unit, visits = unit_of(records), defaultdict(list)
    for record in records:
        if record["details"].get("tube"):
            visits[tuple(record["details"].get(key, "") for key in (*PLACE, "date"))].append(record)
    rows: list[Record] = []
    length, area = f"length_{unit}", f"visible_area_{unit}2"
    for key in sorted(visits, key=lambda key: list(map(natural, key))):
        own = visits[key]
        row: Record = dict(zip((*PLACE, "date"), key, strict=True))
        row |= {"depth_cm": own[0]["details"]["depth_cm"], "images": len(own)}
        row |= {name: sum(record["traits"][name] for record in own) for name in (length, area)}
        row[f"length_per_area_{unit}_per_{unit}2"] = row[length] / row[area] if row[area] else None
        last = rows[-1] if rows and rows[-1]["date"] and all(rows[-1][name] == row[name] for name in PLACE) else None
        row["days_since_last"] = (
            (date.fromisoformat(row["date"]) - date.fromisoformat(last["date"])).days if last else None
        )
        # With an image missing or repeated, the difference would be no growth.
        row[f"change_{unit}"] = row[length] - last[length] if last and last["images"] == row["images"] else None
        rows.append(row)
    return rows


def review_rows(records: Sequence[Record], count: int, sheet: Path) -> list[Record]:
    """A samples sheet, with empty labels, of the least familiar and the least certain images in turn."""
    reasons = {"unfamiliarity": "unlike the training images", "uncertainty": "uncertain"}
    rankings = [[(record, key) for record in sorted(records, key=lambda record: -record[key])] for key in reasons]
    chosen: dict[str, Record] = {}
    for record, key in chain.from_iterable(zip(*rankings, strict=True)):
        if len(chosen) < count and record["image"] not in chosen:
            path = path_cell(Path(record["path"]), sheet)
            scores = {name: record[name] for name in reasons}
            chosen[record["image"]] = {
                "image": path,
                "label": "",
                "reason": reasons[key],
                "name": record["name"],
            } | scores
    return list(chosen.values())


def agreement(records: Sequence[Record], column: str, traced: Mapping[str, float]) -> tuple[list[Record], Record]:
    """Each image's two lengths, and how well they agree."""
    pairs = [
        {"image": record["image"], f"traced_{column}": traced[record["image"]], column: record["traits"][column]}
        for record in records
        if record["image"] in traced and record["traits"][column] is not None
    ]
    if not pairs:
        refuse([f"No traced image has a {column}. Give the scale as mm_per_px, or the traced lengths as length_px."])
    theirs, ours = (np.array([pair[name] for pair in pairs]) for name in (f"traced_{column}", column))
    slope, intercept = np.polyfit(theirs, ours, 1).tolist() if np.ptp(theirs) else (None, None)
    return pairs, {
        "images": len(pairs),
        "unit": column.removeprefix("length_"),
        "r2": float(np.corrcoef(theirs, ours)[0, 1] ** 2) if np.ptp(theirs) and np.ptp(ours) else None,
        "slope": slope,
        "intercept": intercept,
        "mean_bias": float(np.mean(ours - theirs)),
        "total_bias_percent": float(100 * (ours.sum() / theirs.sum() - 1)) if theirs.sum() else None,
        "mean_length_where_none_traced": float(ours[theirs == 0].mean()) if (theirs == 0).any() else None,
    }
