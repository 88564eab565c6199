"""The page's tabs: which ones a study offers, and the task behind each."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from milcam.page.audit import AuditTask
from milcam.page.images import ImageTask, TileTask
from milcam.page.review import ReviewTask
from milcam.page.running import Runner
from milcam.page.study import OpenStudy
from milcam.page.task import Task
from milcam.settings.config import Settings


class Tabs:
    """The first is opened at once, so that the terminal says what is wrong with it. The others open when asked for."""

    def __init__(self, settings: Settings, first: str, tile_side: int, runner: Runner) -> None:
        self._settings, self._runner, self._tasks = settings, runner, dict[str, Task[Any]]()
        self.makers: dict[str, Callable[[], Task[Any]]] = {
            "images": lambda: ImageTask(self._study),
            "tiles": lambda: TileTask(self._study, tile_side),
            "review": lambda: ReviewTask(self._study),
            "audit": lambda: AuditTask(self._study, draws_at_once=first == "audit"),
            "points": self._points,
        }
        self.first = "points" if first == "images" and settings.sequences and not settings.samples else first
        self.task(self.first).listing({})

    def offered(self) -> list[str]:
        settings = self._settings
        needs = {
            "images": settings.samples,
            "tiles": settings.samples and settings.tile_labels,
            "review": settings.samples or settings.images,
            "audit": settings.samples or settings.images,
            "points": settings.sequences,
        }
        return [tab for tab in self.makers if needs[tab] or tab == self.first]

    def task(self, tab: str) -> Task[Any]:
        if tab not in self._tasks:
            self._tasks[tab] = self.makers[tab]()
        return self._tasks[tab]

    @cached_property
    def _study(self) -> OpenStudy:
        return OpenStudy(self._settings, self._runner)

    def _points(self) -> Task[Any]:
        from milcam.page.points import PointTask  # its video decoder is slow to load

        return PointTask(self._settings.sequences or Path("sequences.tsv"))
