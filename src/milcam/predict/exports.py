"""Masks and overlays as files, and the formats of other root tools. Only those that have changed are written."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from milcam.io.files import read_json, write_text
from milcam.io.images import encode_png, read_image
from milcam.parallel import progress, threaded
from milcam.predict.overlays import overlay_jpg
from milcam.predict.places import pixel_size
from milcam.predict.results import Results
from milcam.predict.rsml import rsml
from milcam.predict.store import Store, key_of
from milcam.predict.tables import Measured
from milcam.settings.predict import Measuring

SUFFIXES = {"masks": ".png", "overlays": ".jpg", "rhizovision": ".png", "rootpainter": ".png", "rsml": ".rsml"}
ROOTPAINTER_BGRA = np.array([255, 255, 0, 178], np.uint8)


@dataclass(frozen=True)
class Exporter:
    results: Results
    store: Store
    settings: Measuring
    code: str  # a digest of this

    def update(self, folder: Path, images: Sequence[Measured], threads: int) -> None:
        """The folder's name is the kind of file. Whatever else it holds is removed."""
        kind, index = folder.name, self.store.folder / f"{folder.name}.json"
        by_file = {image.sample.name + SUFFIXES[kind]: image for image in images}
        keys = {name: self._key(kind, image) for name, image in by_file.items()}
        folder.mkdir(parents=True, exist_ok=True)
        earlier, present = read_json(index) if index.exists() else {}, set(os.listdir(folder))
        kept = {name: key for name, key in keys.items() if name in present and earlier.get(name) == key}
        write_text(index, json.dumps(kept))  # so that a file that is cut short is never taken for finished
        for name in present - set(kept):
            if not (folder / name).is_dir():
                (folder / name).unlink()
        encode: Callable[[Measured], bytes | None] = getattr(self, f"_{kind}")

        def write(name: str) -> None:
            if content := encode(by_file[name]):
                (folder / name).write_bytes(content)

        stale = [name for name in keys if name not in kept]
        for _ in progress(threaded(write, stale, threads), f"Writing {kind}", len(stale)):
            pass
        write_text(index, json.dumps(keys))

    def _key(self, kind: str, image: Measured) -> str:
        key: str = image.record["keys"][-1] + self.code
        return key_of(key, image.sample.image, pixel_size(image.sample, self.settings)) if kind == "rsml" else key

    def _masks(self, image: Measured) -> bytes:
        return self.results.mask_png(image.sample.name)

    def _overlays(self, image: Measured) -> bytes:
        if stored := self.store.find(image.record["keys"][-1]):
            return stored["overlay"].tobytes()
        return overlay_jpg(read_image(image.sample.path), self.results.mask(image.sample.name))

    def _rhizovision(self, image: Measured) -> bytes:
        return encode_png(~self.results.mask(image.sample.name))

    def _rootpainter(self, image: Measured) -> bytes:
        return cv2.imencode(".png", self.results.mask(image.sample.name)[..., None] * ROOTPAINTER_BGRA)[1].tobytes()

    def _rsml(self, image: Measured) -> bytes | None:
        name, size = image.sample.name, pixel_size(image.sample, self.settings)
        return rsml(self.results.tracing(name).lines, name, image.sample.image, size)
