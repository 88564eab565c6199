"""Labelled regions. A label belongs to exactly the region it was given for, and each region is one bag."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from milcam.io.boxes import Box
from milcam.sheets.reading import Row, file_key, parse_rows, read_sheet
from milcam.study.manifest import Region, Sample
from milcam.study.samples import read_label

TILE_COLUMNS = ("image", *Box._fields, "label")


def labelled_regions(samples: Sequence[Sample], tile_sheet: Path | None) -> dict[str, list[Region]]:
    """Each image's regions, by the image's name."""
    tiles = _read_tile_labels(tile_sheet, samples) if tile_sheet else {}
    return {sample.name: _regions_of(sample, tiles.get(sample.name, [])) for sample in samples}


def _regions_of(sample: Sample, tiles: list[Region]) -> list[Region]:
    # A root tile says all that its image's label says, and a soil image all that its tiles say.
    if sample.is_root is None or any(tile.is_root for tile in tiles):
        return tiles
    whole = Region(None, sample.is_root, sample.place)
    return [whole, *tiles] if sample.is_root else [whole]


def _read_tile_labels(sheet: Path, samples: Sequence[Sample]) -> dict[str, list[Region]]:
    by_path = {file_key(sample.path): sample for sample in samples}
    tiles: dict[str, dict[Box, Region]] = defaultdict(dict)

    def add(row: Row) -> None:
        image = row.relative_path("image")
        if (sample := by_path.get(file_key(sheet.parent / image))) is None:
            raise row.error(f"'{image}' is not in the samples sheet. Add it there; paths are relative to each sheet.")
        box = Box(*(row.whole_number(column) for column in Box._fields))
        if min(box.x, box.y) < 0 or min(box.width, box.height) < 1:
            raise row.error("x and y must be 0 or more, and width and height 1 or more.")
        if (is_root := read_label(row)) is None:
            return
        if is_root and sample.is_root is False:
            raise row.error(f"a root tile in an image that is labelled soil ({sample.place}). Correct one of them.")
        earlier = tiles[sample.name].setdefault(box, Region(box, is_root, row.place))
        if earlier.is_root != is_root:
            raise row.error(f"this tile has the opposite label in {earlier.place}. Keep one row.")

    parse_rows(read_sheet(sheet, TILE_COLUMNS, may_be_empty=True), add)
    return {name: [regions[box] for box in sorted(regions)] for name, regions in tiles.items()}
