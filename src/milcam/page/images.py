"""Marking images, or tiles of them, as root or soil."""

from collections import Counter
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from milcam.errors import InputError
from milcam.io.boxes import Box, cut_into_tiles
from milcam.io.files import write_table
from milcam.io.images import image_shape, read_image
from milcam.page.order import in_turn, review_list, spread
from milcam.page.task import Task, as_jpeg
from milcam.settings.config import Settings
from milcam.sheets.editing import Cells, append_rows, require_editable
from milcam.sheets.reading import Row, file_key, read_sheet
from milcam.study.manifest import stable_hash
from milcam.study.regions import TILE_COLUMNS, labelled_regions
from milcam.study.samples import read_label, read_samples, sample_cells

ANSWERS = ("root", "soil", "skip")
COLUMNS = ("image", "label")
MOST_ITEMS, MOST_TILED_IMAGES = 5000, 300  # a sitting's worth
SHOWN_SIDE, ZOOMED_SIDE = 900, 6000


class Item(NamedTuple):
    path: Path
    box: Box | None
    reason: str


class ImageTask(Task):
    kind = "labels"

    def __init__(self, config: Settings, tile_side: int | None) -> None:
        super().__init__()
        if not config.samples:
            raise InputError(f"{Path.cwd()}: no study here. Start one with `milcam init IMAGES`, or name it with -d.")
        if tile_side and not config.tile_labels:
            raise InputError("Tiles need a sheet. Add `tile_labels: tile_labels.tsv` to config/config.yaml.")
        self._samples, tiles = config.samples, config.tile_labels
        self._sheet = tiles if tile_side and tiles else self._samples
        self._columns: tuple[str, ...] = TILE_COLUMNS if tile_side else COLUMNS
        require_editable(self._sheet)
        if tile_side and not self._sheet.exists():
            write_table(self._sheet, [], TILE_COLUMNS)
        samples = read_samples(self._samples)
        regions = labelled_regions(samples, tiles)
        self._listed = {file_key(sample.path) for sample in samples}
        self._with_root_tiles = {
            file_key(sample.path)
            for sample in samples
            if any(each.box and each.is_root for each in regions[sample.name])
        }
        answered = [row for row in read_sheet(self._sheet, self._columns, may_be_empty=True) if row.text("label")]
        self._earlier = Counter({True: "root", False: "soil", None: "skip"}[read_label(row)] for row in answered)
        done = {(file_key(row.path("image")), _box_of(row) if tile_side else None) for row in answered}
        closed = {file_key(sample.path) for sample in samples if sample.is_root is False} if tile_side else set()

        def is_open(path: Path) -> bool:
            return file_key(path) not in closed and (file_key(path), None) not in done

        offered = sorted(
            spread([each for each in samples if is_open(each.path)]), key=lambda each: each.split in ("val", "test")
        )
        review = [Item(path, None, reason) for path, reason in review_list(config.model, offered).items()]
        first = {file_key(item.path) for item in review}
        queue = [item for item in review if is_open(item.path)]
        queue += [Item(sample.path, None, "") for sample in offered if file_key(sample.path) not in first]
        if tile_side:
            tiled = in_turn(_tiles_of(item, tile_side) for item in queue[:MOST_TILED_IMAGES])
            queue = [item for item in tiled if (file_key(item.path), item.box) not in done]
        self._queue, self._read = queue[:MOST_ITEMS], lru_cache(2)(read_image)
        self.items = [{"title": item.path.name, "note": _note(item), "answer": None} for item in self._queue]

    def picture(self, index: int, is_zoomed: bool) -> bytes:
        path, box, _ = self._queue[index]
        image = self._read(path)
        return as_jpeg(image[box.slices] if box else image, ZOOMED_SIDE if is_zoomed else SHOWN_SIDE)

    def counts(self) -> dict[str, int]:
        counted = self._earlier + Counter(item["answer"] for item in self.items)
        return {answer: counted[answer] for answer in ANSWERS}

    def answer(self, index: int, answer: Any) -> None:
        if answer not in ANSWERS:
            raise ValueError(f"Answer {', '.join(ANSWERS)}.")
        path, box, _ = self._queue[index]
        key = file_key(path)
        if answer == "soil" and not box and key in self._with_root_tiles:
            raise InputError(f"A tile of {path.name} is labelled root. Skip it, or correct the tile's label first.")
        if box and key not in self._listed:
            append_rows(self._samples, COLUMNS, [sample_cells(path, self._samples)])
            self._listed.add(key)

        def matches(row: Row) -> bool:
            return row.names_file("image", path) and (not box or _box_of(row) == box)

        def labelled(rows: list[Cells]) -> list[Cells]:
            place = {name: str(value) for name, value in box._asdict().items()} if box else {}
            return [row | {"label": answer} for row in rows or [sample_cells(path, self._sheet) | place]]

        self._save(index, answer, self._sheet, self._columns, matches, labelled)


def _box_of(row: Row) -> Box:
    return Box(*map(row.whole_number, Box._fields))


def _tiles_of(item: Item, side: int) -> list[Item]:
    """In an order of the image's own, or every image would show its top left corner first."""
    with suppress(InputError):
        height, width = image_shape(item.path)
        boxes = cut_into_tiles(Box(0, 0, width, height), side, side)
        return [item._replace(box=box) for box in sorted(boxes, key=lambda box: stable_hash(f"{item.path.name}{box}"))]
    return []


def _note(item: Item) -> str:
    return " · ".join(filter(None, [item.box and f"at {item.box.x}, {item.box.y}", item.reason]))
