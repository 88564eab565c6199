"""What the tabs about a study's images share."""

from collections.abc import Callable

from milcam.io.files import Record
from milcam.page.finding import menus, spread
from milcam.page.labels import Labels
from milcam.page.library import FOLLOWED_MASKS, PREDICTED_MASKS, Library, Part, Photo, describe
from milcam.page.masks import mask_version, own_mask
from milcam.page.pictures import as_overlay, photograph
from milcam.page.running import Runner
from milcam.page.task import Task
from milcam.page.verdicts import Verdicts
from milcam.settings.config import Settings


class OpenStudy:
    def __init__(self, settings: Settings, runner: Runner) -> None:
        self.settings, self.runner, self.library = settings, runner, Library(settings)
        self.labels = Labels(settings.samples, settings.tile_labels) if settings.samples else None
        self.verdicts = Verdicts(self.library, self.labels)
        self.offered: list[Photo] = []  # doubts first, and then spread over tubes and dates
        self.menus: Record = {}
        self.refresh(may_be_slow=True)

    def refresh(self, may_be_slow: bool = False) -> None:
        """Reading a large sheet's images again takes a second or two, so that waits until the page asks for a list."""
        for ledger in self.labels.ledgers if self.labels else []:
            ledger.refresh()
        if may_be_slow:
            self._reading = self.labels.images.readings if self.labels else 0
        version, doubts = self.library.version, self.verdicts.doubts
        self.library.refresh(self._reading)
        self.verdicts.refresh()
        if self.library.version != version or self.verdicts.doubts is not doubts:
            # What the sheet keeps for testing comes late, and what it does not list last.
            ranks = {photo: sample.split in ("val", "test") for photo, sample in self.library.listed}
            varied = sorted(spread(self.library.everything()), key=lambda photo: ranks.get(photo, 2))
            self.offered, self.menus = list(dict.fromkeys([*self.verdicts.doubts, *varied])), menus(varied)


class PhotoTask(Task[Part]):
    """One that shows the study's images, or parts of them."""

    def __init__(self, study: OpenStudy) -> None:
        self.study = study

    def item(self, name: str) -> Part:
        return self.study.library.part(name)

    def refresh(self) -> None:
        self.study.refresh()

    def card(self, item: Part) -> Record:
        visits = [] if item.box else self.study.library.visits(item.photo)
        is_unusable = bool(self.study.labels and self.study.labels.of(Part(item.photo)) == "unusable")
        known = {"mask": mask_version(item.photo), "visits": visits, "is_unusable": is_unusable}
        return describe(item, self.study.verdicts.note(item)) | known

    def summary(self) -> Record:
        return super().summary() | {"run": self.study.runner.progress()}

    def actions(self) -> dict[str, Callable[..., None]]:
        return super().actions() | {"run": lambda: self.study.runner.start(self.targets())}

    def targets(self) -> list[str]:
        """What the tab's button runs: training, and all that has been made from the masks before."""
        needs = {"all": self.trains(), "predict": PREDICTED_MASKS.exists(), "turnover": FOLLOWED_MASKS.exists()}
        return [target for target, is_needed in needs.items() if is_needed]

    def trains(self) -> bool:
        return True

    def picture(self, item: Part, is_full: bool) -> bytes:
        return photograph(item.photo.sample.path, item.box, is_full)

    def overlay(self, item: Part, is_full: bool) -> bytes:
        return as_overlay(own_mask(item.photo)[item.place.slices], is_full)
