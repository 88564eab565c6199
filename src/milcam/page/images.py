"""Marking images, or tiles of them, as root or soil."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from milcam.errors import InputError
from milcam.io.boxes import Box, cut_into_tiles
from milcam.io.files import Record
from milcam.page.finding import in_turn, matching
from milcam.page.labels import ANSWERS
from milcam.page.library import Part, Photo
from milcam.page.study import OpenStudy, PhotoTask
from milcam.page.task import Query, Saved, SheetTask
from milcam.sheets.editing import require_editable
from milcam.study.manifest import stable_hash

SHOWS = {"": "All", "open": "Not labelled", "root": "Root", "soil": "Soil", "skip": "Skipped", "unusable": "Unusable"}
NOT_TILED = ("soil", "unusable")
TILED_AT_ONCE = 100  # images; the page asks for more as it nears their end


class ImageTask(PhotoTask, SheetTask[Part]):
    def __init__(self, study: OpenStudy) -> None:
        if not study.labels:
            raise InputError(f"{Path.cwd()}: no study here. Start one with `milcam init IMAGES`, or name it with -d.")
        super().__init__(study)
        self._labels, self._ledger, self.ledgers = study.labels, study.labels.images, study.labels.ledgers

    def listing(self, query: Query) -> Record:
        """Earlier answers come first, and the page starts behind them."""
        require_editable(self._ledger.path)
        self.study.refresh(may_be_slow=True)
        show, verdicts = query.get("show", ""), self.study.verdicts
        photos = matching(list(verdicts.doubts) if show == "doubt" else self.study.offered, query)
        labelled = [] if query.get("from") else self._labelled(photos)
        if show == "disagree":
            labelled = sorted(set(labelled) & set(order := verdicts.disagreeing()), key=list(order).index)
        elif show not in ("", "doubt"):
            labelled = [part for part in labelled if self._labels.of(part) == show]
        waiting, more = self._waiting(photos if show in ("", "open", "doubt") else [], int(query.get("from", 0)))
        shows = SHOWS | ({"doubt": "The model's doubts"} if verdicts.doubts else {})
        shows |= {"disagree": "The model disagrees"} if verdicts.agreement() else {}
        return {
            "names": [part.name for part in labelled + waiting],
            "start": len(labelled) if waiting else 0,
            "more": more,
            "filters": self.study.menus | {"show": list(shows.items())},
        }

    def answer(self, item: Part) -> str:
        return self._labels.of(item)

    def summary(self) -> Record:
        counted = Counter(self._ledger.answers.values())
        return super().summary() | {
            "counts": {answer: counted[answer] for answer in ANSWERS.values()},
            "is_finished": self._ledger is self._labels.images and not counted[""],
            "agreement": self.study.verdicts.agreement(),
        }

    def write(self, item: Part, answer: object) -> Saved:
        return Saved(self._labels.give(item, answer))

    def _labelled(self, photos: Sequence[Photo]) -> list[Part]:
        answers = self._ledger.answers
        return [Part(photo) for photo in photos if answers.get((photo.key, None))]

    def _waiting(self, photos: Sequence[Photo], start: int) -> tuple[list[Part], int | None]:
        """Those with no label yet, and where the next call is to start."""
        answers = self._ledger.answers
        return [Part(photo) for photo in photos if not answers.get((photo.key, None))], None


class TileTask(ImageTask):
    def __init__(self, study: OpenStudy, side: int) -> None:
        super().__init__(study)
        if not self._labels.tiles:
            raise InputError("Tiles need a sheet. Add `tile_labels: tile_labels.tsv` to config/config.yaml.")
        self._ledger, self._side = self._labels.tiles, side

    def _labelled(self, photos: Sequence[Photo]) -> list[Part]:
        by_key = {photo.key: photo for photo in photos}
        return [Part(by_key[key], box) for (key, box), label in self._ledger.answers.items() if label and key in by_key]

    def _waiting(self, photos: Sequence[Photo], start: int) -> tuple[list[Part], int | None]:
        for first in range(start, len(photos), TILED_AT_ONCE):
            end = first + TILED_AT_ONCE
            images = [image for image in map(Part, photos[first:end]) if self._labels.of(image) not in NOT_TILED]
            tiles = in_turn(_tiles_of(image.photo, image.place, self._side) for image in images)
            if waiting := [tile for tile in tiles if not self._labels.of(tile)]:
                return waiting, end if end < len(photos) else None
        return [], None


@lru_cache(10 * TILED_AT_ONCE)
def _tiles_of(photo: Photo, whole: Box, side: int) -> list[Part]:
    """In an order of the image's own, or every image would show its top left corner first."""
    name, boxes = photo.sample.path.name, cut_into_tiles(whole, side, side)
    return [Part(photo, box) for box in sorted(boxes, key=lambda box: stable_hash(f"{name}{box}"))]
