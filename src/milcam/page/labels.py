"""A study's labels of images and of tiles, which may never contradict each other."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from milcam.errors import InputError
from milcam.io.boxes import Box
from milcam.io.files import write_table
from milcam.page.library import Part
from milcam.sheets.editing import Cells, require_editable
from milcam.sheets.ledger import Ledger
from milcam.sheets.reading import Row, file_key
from milcam.study.regions import TILE_COLUMNS
from milcam.study.samples import read_label, sample_cells, why_unusable

Key = tuple[str, Box | None]
ANSWERS = {True: "root", False: "soil", None: "skip"}


class Labels:
    def __init__(self, samples: Path, tiles: Path | None) -> None:
        if tiles and not tiles.exists():
            require_editable(tiles)
            write_table(tiles, [], TILE_COLUMNS)
        self.images = Ledger(samples, ("image", "label"), ("label", "unusable"), _key_reader(samples, False), _use)
        self.tiles = Ledger(tiles, TILE_COLUMNS, ("label",), _key_reader(tiles, True), _label) if tiles else None
        self.ledgers = [self.images, *filter(None, [self.tiles])]

    def of(self, part: Part) -> str:
        """Empty if it has none."""
        return self._ledger(part).answers.get((part.photo.key, part.box), "")

    def give(self, part: Part, answer: object) -> Callable[[], None]:
        """Return what takes it back."""
        if answer in ("unusable", "usable") and not part.box:
            own = {"unusable": "yes" if answer == "unusable" else ""}
        elif answer not in ("", *ANSWERS.values()):
            raise ValueError(f"answer {', '.join(ANSWERS.values())}.")
        elif self.of(part) == "unusable":
            raise InputError("this image is set aside as unusable. Press X to use it again.")
        else:
            own = {"label": str(answer)}
        before = self._ledger(part).cells((part.photo.key, part.box))
        self._put(part, [cells | own for cells in before or [{}]])
        return lambda: self._put(part, before)

    def _put(self, part: Part, cells: list[Cells]) -> None:
        path, image, ledger = part.photo.sample.path, (part.photo.key, None), self._ledger(part)
        label = _label([ledger.sheet.as_row(own) for own in cells])
        if part.box and label == "root" and _label(self.images.rows(image)) == "soil":
            raise InputError(f"the whole of {path.name} is labelled soil. Change that label first.")
        if not part.box and label == "soil" and "root" in self._tile_labels(part):
            raise InputError(f"a tile of {path.name} is labelled root. Change that label first.")
        if part.box and not self.images.rows(image):
            self.images.put(sample_cells(path, self.images.path), [{"label": ""}])
        if not (part.box or cells) and self._tile_labels(part):
            cells = [{"label": "", "unusable": ""}]  # its tiles need its row
        place = {name: str(value) for name, value in part.box._asdict().items()} if part.box else {}
        ledger.put(sample_cells(path, ledger.path) | place, cells)

    def _tile_labels(self, image: Part) -> set[str]:
        answers = self.tiles.answers if self.tiles else {}
        return {label for key, label in answers.items() if key[0] == image.photo.key}

    def _ledger(self, part: Part) -> Ledger[Key, str]:
        return self.tiles if part.box and self.tiles else self.images


def _key_reader(sheet: Path, has_boxes: bool) -> Callable[[Row], Key]:
    @cache
    def image(cell: str) -> str:
        return file_key(sheet.parent / cell)

    return lambda row: (
        image(row.relative_path("image")),
        Box(*map(row.whole_number, Box._fields)) if has_boxes else None,
    )


def _label(rows: list[Row]) -> str:
    return next((ANSWERS[read_label(row)] for row in rows if row.text("label")), "")


def _use(rows: list[Row]) -> str:
    return "unusable" if any(map(why_unusable, rows)) else _label(rows)
