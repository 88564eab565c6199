"""What the tabs about a study's images share."""

from functools import cached_property

from milcam.io.files import Record
from milcam.page.finding import spread
from milcam.page.labels import Labels
from milcam.page.library import Library, Part, Photo, describe
from milcam.page.pictures import as_overlay, mask_of, photograph, shape_of, stamp_of
from milcam.page.task import Task
from milcam.page.verdicts import Verdicts
from milcam.settings.config import Settings


class OpenStudy:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.library = settings, Library(settings)
        self.labels = Labels(settings.samples, settings.tile_labels) if settings.samples else None
        self.verdicts = Verdicts(self.library, self.labels)
        self.refresh(may_be_slow=True)

    def refresh(self, may_be_slow: bool = False) -> None:
        """Reading a large sheet's images again takes a second or two, so that waits until the page asks for a list."""
        for ledger in self.labels.ledgers if self.labels else []:
            ledger.refresh()
        version = self.library.version
        if may_be_slow:
            self._reading = self.labels.images.readings if self.labels else 0
        self.library.refresh(self._reading)
        self.verdicts.refresh()
        if self.library.version != version:
            vars(self).pop("varied", None)

    @cached_property
    def varied(self) -> list[Photo]:
        """Spread over tubes and dates. What the sheet keeps for testing comes late, and what it does not list last."""
        ranks = {photo: sample.split in ("val", "test") for photo, sample in self.library.listed}
        return sorted(spread(self.library.everything()), key=lambda photo: ranks.get(photo, 2))

    def doubtful_first(self) -> list[Photo]:
        return list(dict.fromkeys([*self.verdicts.doubts, *self.varied]))


class PhotoTask(Task[Part]):
    """One that shows the study's images, or parts of them."""

    def __init__(self, study: OpenStudy) -> None:
        self.study = study

    def item(self, name: str) -> Part:
        return self.study.library.part(name)

    def refresh(self) -> None:
        self.study.refresh()

    def card(self, item: Part) -> Record:
        stamp = stamp_of(item.photo.mask())
        visits = [] if item.box else self.study.library.visits(item.photo)
        return describe(item, self.study.verdicts.note(item)) | {"mask": stamp and str(stamp[2]), "visits": visits}

    def picture(self, item: Part, is_full: bool) -> bytes:
        return photograph(item.photo.sample.path, item.box, is_full)

    def overlay(self, item: Part, is_full: bool) -> bytes:
        return as_overlay(mask_of(item.photo.mask(), shape_of(item.photo.sample.path))[item.place.slices], is_full)
