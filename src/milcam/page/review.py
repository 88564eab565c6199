"""Correcting the model's masks."""

from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path

from milcam.audit.folder import Folder
from milcam.errors import InputError
from milcam.io.files import Record, read_json
from milcam.io.images import Mask
from milcam.page.finding import matching
from milcam.page.library import TRAINING_MASKS, Part, Photo
from milcam.page.masks import ARCHIVES, mask_version, own_mask
from milcam.page.painting import PaintTask, version_of
from milcam.page.pictures import Stamp, stamp_of
from milcam.page.task import Query
from milcam.sheets.editing import lock_for
from milcam.study.corrections import correction_file
from milcam.study.loading import GIVEN_SPLITS

SHOWS = {
    "": "All, doubts first",
    "teaching": "That can teach",
    "disagree": "The model disagrees",
    "corrected": "Corrected",
    "root": "Labelled root",
    "soil": "Labelled soil",
}


class ReviewTask(PaintTask):
    def item(self, name: str) -> Part:
        return super().item(str(int(name)))  # a correction covers its whole image

    def listing(self, query: Query) -> Record:
        self.study.refresh(may_be_slow=True)
        if not any(folder.exists() for folder in ARCHIVES):
            raise InputError(f"{Path.cwd()}: no masks to correct yet. Make them with `milcam run`.")
        photos, show = matching(self.study.offered, query), query.get("show")
        if show == "teaching":
            taught, audited = self._taught(), self._audited()
            photos = [photo for photo in photos if photo.row in taught and photo.masks[TRAINING_MASKS] not in audited]
        elif show == "disagree":
            found = set(photos)
            photos = list(
                dict.fromkeys(part.photo for part in self.study.verdicts.disagreeing() if part.photo in found)
            )
        elif show == "corrected":
            names = self._corrected()
            photos = [p for p in photos if (p.sample.correction or p.sample.name in names) and self.answer(Part(p))]
        elif show:
            answers = self.study.labels.images.answers if self.study.labels else {}
            photos = [photo for photo in photos if answers.get((photo.key, None)) == show]
        return {
            "names": [str(photo.number) for photo in photos],
            "start": 0,
            "filters": self.study.menus | {"show": list(SHOWS.items())},
        }

    def card(self, item: Part) -> Record:
        lacking = {} if mask_version(item.photo) else {"note": "it has no mask yet"}
        return super().card(item) | {"unteaching": self._why_it_cannot_teach(item.photo)} | lacking

    def answer(self, item: Part) -> str:
        return version_of(self.file(item))

    def summary(self) -> Record:
        return super().summary() | {"counts": {"corrected": len(self._corrected())}, "trains": self.trains()}

    def trains(self) -> bool:
        """Not where the masks are the user's own, or those of another study's model."""
        return bool(self.study.settings.samples) and (GIVEN_SPLITS.exists() or TRAINING_MASKS.exists())

    def held(self) -> AbstractContextManager[object]:
        self.study.settings.corrections.mkdir(parents=True, exist_ok=True)
        return lock_for(self.study.settings.corrections / "all")

    def file(self, item: Part) -> Path:
        return correction_file(item.photo.sample, self.study.settings.corrections)

    def base(self, item: Part) -> Mask:
        return own_mask(item.photo)

    def _why_it_cannot_teach(self, photo: Photo) -> str:
        if not photo.row:
            return "is not in the samples sheet"
        if photo.masks[TRAINING_MASKS] in self._audited():
            return "is in the audit"
        return (
            "is held out to test the model"
            if _splits(stamp_of(GIVEN_SPLITS)).get(photo.row, "train") != "train"
            else ""
        )

    def _taught(self) -> set[str]:
        return {image for image, split in _splits(stamp_of(GIVEN_SPLITS)).items() if split == "train"}

    def _audited(self) -> set[str]:
        folder = self.study.settings.audit.folder
        return _drawn_names(folder, stamp_of(folder / "sample.json"))

    def _corrected(self) -> set[str]:
        return _stems(folder := self.study.settings.corrections, stamp_of(folder))


@lru_cache(1)
def _splits(stamp: Stamp) -> dict[str, str]:
    return dict(read_json(GIVEN_SPLITS)["splits"]) if stamp else {}


@lru_cache(1)
def _drawn_names(folder: Path, stamp: Stamp) -> set[str]:
    return Folder(folder).drawn_names()


@lru_cache(1)
def _stems(folder: Path, stamp: Stamp) -> set[str]:
    return {path.stem for path in folder.rglob("[!.]*.[pP][nN][gG]")}
