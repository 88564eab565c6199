"""The files of `results/turnover/`."""

from collections.abc import Sequence
from pathlib import Path

from milcam.io.archives import Archives
from milcam.io.files import Record
from milcam.predict.groups import grouped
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
