"""A shard of images, each from file to traits. One that cannot be read is listed, and the rest go on."""

import logging
import math
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from milcam.errors import InputError
from milcam.io.files import Record
from milcam.nets.gpus import may_use_a_gpu
from milcam.parallel import progress
from milcam.predict.model import load_model
from milcam.predict.store import Store, analyse, load_result, save_result
from milcam.settings.predict import Measuring
from milcam.study.manifest import Sample
from milcam.traits.measure import traits_of

log = logging.getLogger(__name__)
_WORKER: dict[str, Any] = {}


def predict_images(
    model_folder: Path, samples: Sequence[Sample], store: Store, settings: Measuring, device: str, threads: int
) -> list[Record]:
    failures, new = {}, [sample for sample in samples if not store.path(sample).exists()]
    log.info("%d images are new, and %d were done before.", len(new), len(samples) - len(new))
    if new:
        workers = min(threads, len(new))
        model = load_model(model_folder, device, threads // workers)
        log.info("Running on %s.", model.device)
        # The CRF and the tracing hold Python's lock, so processes are faster. A GPU or a threaded model cannot fork.
        forks = threads == workers > 1 and not may_use_a_gpu(device)
        pool = partial(ProcessPoolExecutor, mp_context=get_context("fork")) if forks else ThreadPoolExecutor
        with pool(workers, initializer=_WORKER.update, initargs=({"model": model, "store": store},)) as running:
            failures = dict(zip(new, progress(running.map(_store_result, new), "Segmenting", len(new)), strict=True))
    return [
        {"image": sample.image, "name": sample.name}
        | ({"error": failures[sample]} if failures.get(sample) else _measured(sample, store.path(sample), settings))
        for sample in samples
    ]


def _store_result(sample: Sample) -> str | None:
    """Return why it failed, if it did."""
    try:
        save_result(analyse(_WORKER["model"], sample), _WORKER["store"].path(sample))
    except InputError as error:
        return str(error)
    return None


def pixel_size(sample: Sample, settings: Measuring) -> tuple[float, float] | None:
    """Width and height in millimetres: the sheet's, or else the config's. Never the file's DPI tag."""
    if width := sample.detail("mm_per_px"):
        return float(width), float(sample.detail("mm_per_px_y") or width)
    return (settings.mm_per_px, settings.mm_per_px_y or settings.mm_per_px) if settings.mm_per_px else None


def depth_cm(sample: Sample, settings: Measuring) -> float | None:
    """Of the window's centre."""
    if sample.detail("depth_cm"):
        return float(sample.detail("depth_cm"))
    if not (settings.window_pitch_mm and sample.detail("window").isdecimal()):
        return None
    along_tube = (int(sample.detail("window")) - settings.surface_window + 0.5) * settings.window_pitch_mm
    return round(float(along_tube) * math.cos(math.radians(settings.tube_angle)) / 10, 3)


def _measured(sample: Sample, stored: Path, settings: Measuring) -> Record:
    result, size = load_result(stored), pixel_size(sample, settings)
    classes = settings.diameter_classes_px, settings.diameter_classes_mm
    return {
        "stored": str(stored),
        "path": str(sample.path),
        "details": dict(sample.details) | {"depth_cm": depth_cm(sample, settings)},
        "pixel_size": size,
        "traits": traits_of(result.tracing, result.visible_area, size, *classes),
        "uncertainty": result.uncertainty,
        "unfamiliarity": result.unfamiliarity,
    }
