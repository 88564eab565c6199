"""Putting each mask of the audit's sample right, and confirming it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from milcam.audit.folder import Folder
from milcam.audit.sample import AuditSample, Drawn
from milcam.audit.units import TRACED, UNITS, load_units
from milcam.errors import InputError
from milcam.io.boxes import Box
from milcam.io.files import Record, read_json, written
from milcam.io.images import Mask, encode_png, read_mask
from milcam.page.intervals import Intervals, Traced
from milcam.page.library import PREDICTED_MASKS, Part
from milcam.page.masks import mask_version, own_mask
from milcam.page.painting import PaintTask, restorer, version_of
from milcam.page.pictures import shape_of, stamp_of
from milcam.page.study import OpenStudy
from milcam.page.task import Query, Saved
from milcam.settings.audit import MOST_DRAWN
from milcam.sheets.editing import lock_for
from milcam.study.corrections import correction_file
from milcam.study.manifest import Sample

USUAL_SIZE = 60


class AuditTask(PaintTask):
    """It also shows the other visits of a sampled image, which cannot be changed here."""

    def __init__(self, study: OpenStudy, draws_at_once: bool) -> None:
        """A drawn image never teaches again, so a mere look at this tab draws none."""
        super().__init__(study)
        self._folder, self._intervals = Folder(study.settings.audit.folder), Intervals()
        self._stamps: object = None
        self._drawn: dict[Part, Drawn] = {}
        self.refresh()
        if draws_at_once:
            self._enlarge_to(study.settings.audit.size or self._folder.size() or USUAL_SIZE)

    def refresh(self) -> None:
        super().refresh()
        stamps = [stamp_of(path) for path in (UNITS, TRACED, self._folder.path / "size.json")]
        if stamps == self._stamps or (self._stamps and not stamps[0]):  # `predict` is making the units anew
            return
        self._sample = AuditSample(self._folder, load_units(), self.study.settings.seed)
        self._traced: Traced = tuple(read_json(TRACED)) if stamps[1] else ("", {})
        self._stamps, self._drawn = stamps, {self._part(each): each for each in self._sample.drawn}

    def listing(self, query: Query) -> Record:
        self.refresh()
        waiting = (position for position, each in enumerate(self._drawn.values()) if not self._is_answered(each))
        return {"names": [part.name for part in self._drawn], "start": next(waiting, 0), "filters": {}}

    def card(self, item: Part) -> Record:
        if not (drawn := self._drawn.get(item)):
            return super().card(item) | {"note": "another visit, only to compare with", "group": None}
        is_confirmed = drawn.answer.exists() and not drawn.draft.exists()
        note = "confirmed" if is_confirmed else "changed: confirm it again" if drawn.answer.exists() else ""
        if not note and self._is_answered(drawn):
            note = "its traced length counts, unless you confirm this mask"
        return super().card(item) | {"note": note, "is_confirmed": is_confirmed, "group": ", ".join(drawn.unit.group)}

    def answer(self, item: Part) -> str:
        """A new model changes what the user would be confirming."""
        if not (drawn := self._drawn.get(item)):
            return version_of(self.file(item))
        return f"{version_of(drawn.answer) or mask_version(item.photo)}-{version_of(drawn.draft)}"

    def summary(self) -> Record:
        answers = [stamp_of(each.answer) for each in self._sample.drawn]
        confirmed, answered = sum(map(bool, answers)), sum(map(self._is_answered, self._sample.drawn))
        traced = {"traced": answered - confirmed} if answered > confirmed else {}
        return super().summary() | {
            "counts": {"confirmed": confirmed, **traced, "to do": len(answers) - answered},
            "sample": {"drawn": len(answers), "units": len(self._sample.units), "usual": USUAL_SIZE},
            "groups": self._intervals.latest(self._sample, self._traced, answers),
        }

    def held(self) -> AbstractContextManager[object]:
        return lock_for(self._folder.path / "answers")

    def file(self, item: Part) -> Path:
        return drawn.draft if (drawn := self._drawn.get(item)) else self._review_file(item)

    def base(self, item: Part) -> Mask:
        """What was confirmed stays, whatever a later model finds."""
        if not (drawn := self._drawn.get(item)):
            return own_mask(item.photo)[item.place.slices]
        if drawn.answer.exists():
            return read_mask(drawn.answer, item.shape)
        mask, reviewed = own_mask(item.photo), self._review_file(item)
        return (self.correction(reviewed, mask.shape).applied_to(mask) if reviewed.exists() else mask)[
            item.place.slices
        ]

    def write(self, item: Part, answer: object) -> Saved:
        if not (drawn := self._drawn.get(item)):
            raise InputError("this visit is not in the sample. Correct it in Review.")
        if answer != "confirm":
            return super().write(item, answer)
        if not (drawn.answer.exists() or mask_version(item.photo)):
            raise InputError("this image has no mask at present. Wait for `milcam run predict`, or run it.")
        restorers = [restorer(path) for path in (drawn.draft, drawn.answer)]
        mask = self.correction(drawn.draft, item.shape).applied_to(self.base(item))
        with written(drawn.answer) as partial:
            partial.write_bytes(encode_png(mask))
        drawn.draft.unlink(missing_ok=True)

        def undo() -> None:
            for restore in restorers:
                restore()

        return Saved(undo)

    def actions(self) -> dict[str, Callable[..., None]]:
        return super().actions() | {"enlarge": lambda more: self._enlarge_to(len(self._drawn) + int(more))}

    def targets(self) -> list[str]:
        return ["predict"]

    def _is_answered(self, drawn: Drawn) -> bool:
        return drawn.unit.image in self._traced[1] or drawn.answer.exists()

    def _enlarge_to(self, size: int) -> None:
        self._folder.ask_for(min(size, MOST_DRAWN))
        self.refresh()

    def _review_file(self, item: Part) -> Path:
        return correction_file(item.photo.sample, self.study.settings.corrections)

    def _part(self, drawn: Drawn) -> Part:
        unit = drawn.unit
        photo = self.study.library.find(Sample(unit.image, Path(unit.path), "", unit.name), PREDICTED_MASKS)
        return Part(photo, None if unit.box == Box(0, 0, *shape_of(photo.sample.path)[::-1]) else unit.box)
