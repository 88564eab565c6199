"""The audit of what `predict` has measured: its units, its table, and what it adds to the summary."""

import statistics
from collections.abc import Sequence

from milcam.audit.estimator import FEWEST_AUDITED
from milcam.audit.folder import Folder
from milcam.audit.sample import AuditSample
from milcam.audit.totals import Totals, audited_totals, read_answers
from milcam.audit.units import Unit
from milcam.io.boxes import Box
from milcam.io.files import Record
from milcam.predict.groups import text_of
from milcam.predict.places import pixel_size
from milcam.predict.tables import Measured, Season
from milcam.settings.config import Settings
from milcam.study.tracings import Tracings

AUDIT_COLUMNS = ("image", "probability")


class SeasonAudit:
    def __init__(self, season: Season, tracings: Tracings | None, config: Settings) -> None:
        self._units = {image.sample.image: _units_of(image, config) for image in season.images}
        self.units = [unit for units in self._units.values() for unit in units]
        self._sample = AuditSample(Folder(config.audit.folder), self.units, config.seed)
        self.traced = _traced(season, tracings)
        self._answers = read_answers(self._sample, *self.traced)
        self._totals = Totals(self._sample, self._answers)

    def rows(self) -> list[Record]:
        """In the order in which to answer them."""
        return [
            {"image": each.unit.image, "probability": each.probability}
            | each.unit.box._asdict()
            | {"audited_length_px": self._answers.get(each.unit.key, {}).get("px")}
            for each in self._sample.drawn
        ]

    def columns(self, rows: Sequence[Record]) -> Record:
        """For a group of the summary, from its rows of traits."""
        return (
            self._totals.of([unit for row in rows for unit in self._units[row["image"]]]) if self._sample.drawn else {}
        )

    def notes(self) -> list[str]:
        drawn, groups = len(self._sample.drawn), audited_totals(self._sample, self._answers).values()
        if open_ := drawn - len(self._answers):
            return [
                f"{open_} of the {drawn} images in audit.tsv have no answer. Put them right with `milcam audit`, or "
                "give traced_lengths. Answers count in the table's order, up to the first that is missing."
            ]
        thin = sum(row["audited_length_px"] is None for row in groups) if drawn else 0
        remedy = f"Each needs {FEWEST_AUDITED} audited images: raise audit.size."
        return [f"{thin} of the {len(groups)} groups have no audited total. {remedy}"] if thin else []


def _units_of(image: Measured, config: Settings) -> list[Unit]:
    sample, group = image.sample, tuple(text_of(image.details, column) for column in config.summary.by)
    file = str(sample.path), sample.path.stat().st_size, str(sample.exclude) if sample.exclude else None
    return [
        Unit(sample.image, sample.name, *file, Box(*map(int, box)), length, pixel_size(sample, config.predict), group)
        for *box, length in image.record["parts"]
    ]


def _traced(season: Season, tracings: Tracings | None) -> tuple[str, dict[str, float]]:
    """The sheet of lengths, or else the samples' own masks."""
    if tracings:
        return tracings.column, {image: statistics.median(by.values()) for image, by in tracings.by_tracer.items()}
    masked = (image for image in season.images if "traced" in image.record)
    return "length_px", {image.sample.image: image.record["traced"]["length_px"] for image in masked}
