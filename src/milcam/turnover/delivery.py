"""The files of `results/turnover/`."""

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

from milcam.io.archives import Archives
from milcam.io.files import Record, write_table, write_text
from milcam.predict.groups import grouped
from milcam.turnover.rates import summarise
from milcam.turnover.rootfly import write_rootfly
from milcam.turnover.survival import lifespan
from milcam.turnover.tables import Tables


def write_pictures(tables: Tables, archives: Archives, masks: Path, strips: Path) -> None:
    """A strip is named by its window's `series`."""
    kept = set(archives)
    for folder in (masks, strips):
        folder.mkdir(parents=True, exist_ok=True)
    for row in tables.alignment:
        for kind, path in (("mask", masks / f"{row['name']}.png"), ("strip", strips / f"{row['series']}.jpg")):
            if (member := f"{kind}/{row['name']}") in kept:
                path.write_bytes(archives[member])


def lifespan_rows(roots: Sequence[Record]) -> list[Record]:
    """All roots, each diameter class, each depth class, and each pair of the two."""
    classes = ("diameter_class", "depth_class")
    return [
        dict.fromkeys(classes, "all") | dict(zip(by, key, strict=True)) | lifespan(own)
        for by in ((), classes[:1], classes[1:], classes)
        for key, own in grouped(roots, by).items()
        if all(key)
    ]


def warnings_of(tables: Tables) -> list[str]:
    lines = []
    if failed := len(tables.failures):
        lines.append(f"{failed} of the images could not be read, or have no mask. failures.tsv lists them.")
    if left_out := sum(not row["aligned"] for row in tables.alignment) - failed:
        lines.append(
            f"{left_out} of the images could not be aligned. Each counts as a missed visit; alignment.tsv says why."
        )
    if not tables.changes:
        lines.append("No two visits to a window could be aligned, so there are no rates.")
    return lines


def write_tables(tables: Tables, by: Sequence[str], files: SimpleNamespace) -> tuple[list[Record], list[Record]]:
    """`files` has a path for each. Return the summary and the lifespans."""
    write_table(files.alignment, tables.alignment)
    write_table(files.traits, tables.traits)
    write_table(
        files.changes, tables.changes, () if tables.changes else ("image", "standing_px", "produced_px", "lost_px")
    )
    write_table(files.roots, tables.roots, ("series", "root"))
    write_table(files.sightings, tables.sightings, ("series", "root"))
    write_table(files.failures, tables.failures, ("image", "error"))
    write_table(files.summary, summary := summarise(tables, by), by or ["intervals"])
    write_table(files.by_tube, summarise(tables, ["experiment", "tube"]), ("experiment", "tube"))
    write_table(files.by_depth, summarise(tables, ["depth_class"]), ["depth_class"])
    write_table(files.lifespans, lifespans := lifespan_rows(tables.roots), ("diameter_class", "depth_class"))
    write_rootfly(tables, files.rootfly)
    write_text(files.warnings, "".join(f"{line}\n" for line in warnings_of(tables)))
    return summary, lifespans
