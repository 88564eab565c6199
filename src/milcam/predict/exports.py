"""Masks and overlays as files, and the formats of other root tools."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from milcam.io.files import Record
from milcam.io.images import encode_png, read_image
from milcam.parallel import progress, threaded
from milcam.predict.overlays import overlay_jpg
from milcam.predict.places import pixel_size
from milcam.predict.results import Results
from milcam.predict.rsml import rsml
from milcam.predict.store import Store
from milcam.settings.predict import Measuring
from milcam.study.manifest import Sample

ROOTPAINTER_BGRA = np.array([255, 255, 0, 178], np.uint8)


def write_files(
    samples: Sequence[Sample],
    records: Mapping[str, Record],
    results: Results,
    store: Store,
    settings: Measuring,
    folder: Path,
    threads: int,
) -> None:
    """The folder's name is the kind of file."""

    def overlay(sample: Sample) -> bytes:
        stored = store.find(records[sample.name]["keys"][-1])
        return (
            stored["overlay"].tobytes() if stored else overlay_jpg(read_image(sample.path), results.mask(sample.name))
        )

    def rootpainter(sample: Sample) -> bytes:
        return cv2.imencode(".png", results.mask(sample.name)[..., None] * ROOTPAINTER_BGRA)[1].tobytes()

    def as_rsml(sample: Sample) -> bytes | None:
        return rsml(results.tracing(sample.name).lines, sample.name, sample.image, pixel_size(sample, settings))

    formats: dict[str, tuple[str, Callable[[Sample], bytes | None]]] = {
        "masks": (".png", lambda sample: results.mask_png(sample.name)),
        "overlays": (".jpg", overlay),
        "rhizovision": (".png", lambda sample: encode_png(~results.mask(sample.name))),
        "rootpainter": (".png", rootpainter),
        "rsml": (".rsml", as_rsml),
    }
    suffix, encode = formats[folder.name]
    folder.mkdir(parents=True, exist_ok=True)

    def write(sample: Sample) -> None:
        if content := encode(sample):
            (folder / f"{sample.name}{suffix}").write_bytes(content)

    measured = [sample for sample in samples if "error" not in records[sample.name]]
    for _ in progress(threaded(write, measured, threads), f"Writing {folder.name}", len(measured)):
        pass
