"""A shard of windows. Each is kept in a store by all that it was made from, so a new visit redoes only its own."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from milcam.errors import InputError
from milcam.io.archives import write_archive
from milcam.io.files import Record
from milcam.io.images import encode_png
from milcam.parallel import progress
from milcam.predict.places import pixel_size
from milcam.predict.store import Arrays, Store, as_array, key_of
from milcam.settings.predict import Measuring
from milcam.settings.turnover import Turnover
from milcam.study.folders import printable
from milcam.study.manifest import Sample
from milcam.traits.measure import traits_of
from milcam.traits.tracing import trace
from milcam.turnover.measures import intervals, roots
from milcam.turnover.series import Series, place_of
from milcam.turnover.strips import strip_jpg
from milcam.turnover.visits import GivenMasks, PredictedMasks, StoredVisit
from milcam.turnover.window import History, follow, helped_mask

log = logging.getLogger(__name__)
T = TypeVar("T")
RETAKEN, UNPLACED = "a later image has its window and date", "it has no window or no date"
UNREAD = "it could not be read, or has no mask"
FRAME_COLUMNS = ("xx", "xy", "x", "yx", "yy", "y")


@dataclass(frozen=True)
class Follower:
    masks: GivenMasks | PredictedMasks
    settings: Turnover
    measuring: Measuring
    store: Store
    code: str  # a digest of this module and all that it runs

    def follow_windows(self, windows: Sequence[Series], archive: Path) -> list[Record]:
        """One record a window. Masks and strips go into `archive`."""
        records = []

        def files() -> Iterator[tuple[str, bytes]]:
            for series in progress(windows, "Following", len(windows)):
                record, pictures = self._fetched(series)
                records.append(record)
                yield from ((name, content.tobytes()) for name, content in pictures.items())

        write_archive(archive, files())
        new = sum(record.pop("is_new") for record in records)
        log.info("%d windows are new or changed, and %d were done before.", new, len(records) - new)
        return records

    def _fetched(self, series: Series) -> tuple[Record, Arrays]:
        keys, failures = _each(self.masks.key, series)
        about = [(own.name, own.detail("date"), place_of(own), pixel_size(own, self.measuring)) for own in keys]
        key = key_of(self.code, self.settings, self.measuring, list(keys.values()), about)
        stored = self.store.find(key)
        arrays = stored or self.store.fetch(key, lambda: self._followed(list(keys)))
        record = json.loads(arrays.pop("record").tobytes())
        return record | {"visits": record["visits"] + failures, "key": key, "is_new": stored is None}, arrays

    def _followed(self, series: Series) -> Arrays:
        """The record's intervals and roots name a visit by its position among the record's visits."""
        visits, failures = _each(self.masks.visit, series)
        # Of two images from one date, the later is the retake.
        dated = list({sample.detail("date"): sample for sample in visits if place_of(sample)}.values())
        others = {sample: RETAKEN if place_of(sample) else UNPLACED for sample in visits if sample not in dated}
        outcomes = {sample: self._measured(visits[sample], {"reason": why}) for sample, why in others.items()}
        record, files = {"intervals": list[Record](), "roots": list[Record]()}, {}
        if dated:
            history = follow([visits[sample] for sample in dated], self.settings.longest_gap)
            outcomes = {sample: self._helped(history, at, visits[sample]) for at, sample in enumerate(dated)} | outcomes
            size = pixel_size(dated[0], self.measuring)
            record = {"intervals": list(intervals(history, size)), "roots": list(roots(history, size))}
            if dated[1:]:
                files[f"strip/{dated[0].name}"] = strip_jpg(history, [sample.detail("date") for sample in dated])
        record["visits"] = [own for own, _ in outcomes.values()] + failures
        files |= {f"mask/{sample.name}": mask for sample, (_, mask) in outcomes.items()}
        return {name: as_array(content) for name, content in (files | {"record": json.dumps(record).encode()}).items()}

    def _helped(self, history: History, number: int, visit: StoredVisit) -> tuple[Record, bytes]:
        if number in history.left_out:
            return self._measured(visit, {"reason": history.left_out[number]})
        if (mask := helped_mask(history, list(history.placed).index(number), visit)) is not None:
            visit = replace(visit, mask_png=encode_png(mask), tracing=trace(mask))
        frame, residual, _ = history.placed[number]
        place = dict(zip(FRAME_COLUMNS, (frame[:2].round(6) + 0).ravel().tolist(), strict=True))
        return self._measured(visit, place | {"residual_px": round(residual, 2)})

    def _measured(self, visit: StoredVisit, about: Record) -> tuple[Record, bytes]:
        area, size = int(np.count_nonzero(visit.visible)), pixel_size(visit.sample, self.measuring)
        classes = self.measuring.diameter_classes_px, self.measuring.diameter_classes_mm
        traits = traits_of(visit.tracing, area, size, *classes)
        return {"name": visit.sample.name, "traits": traits} | about, visit.mask_png


def _each(read: Callable[[Sample], T], series: Series) -> tuple[dict[Sample, T], list[Record]]:
    """An image that cannot be read is a missed visit."""
    results, failures = {}, []
    for sample in series:
        try:
            results[sample] = read(sample)
        except InputError as error:
            failures.append({"name": sample.name, "reason": UNREAD, "error": printable(str(error))})
    return results, failures
