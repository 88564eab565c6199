"""Each image's result, kept outside the rules' outputs so that a new visit does not redo the old ones."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from milcam.io.files import written
from milcam.io.images import Mask, Pixels, Scores, encode_png, read_image, read_visible, rescale
from milcam.predict.familiarity import unfamiliarity
from milcam.predict.model import Model
from milcam.study.manifest import Sample, stamp
from milcam.traits.tracing import Tracing, trace

LONGEST_OVERLAY = 3000
OVERLAY_BGR = np.array([255, 255, 0], np.uint8)


@dataclass
class Result:
    mask_png: bytes
    overlay_jpg: bytes
    tracing: Tracing
    visible_area: int
    uncertainty: float
    unfamiliarity: float


def analyse(model: Model, sample: Sample) -> Result:
    image = read_image(sample.path)
    visible, logits = read_visible(sample.exclude, image.shape), model.log_odds(image)
    mask, doubt = model.refine(image, logits), _uncertainty(logits, visible)
    del logits  # the largest array of a large scan
    mask &= visible
    small = rescale(image, model.site.scale)
    strangeness = unfamiliarity(small, rescale(visible.view(np.uint8), model.site.scale) > 0, model.training_looks)
    return Result(
        encode_png(mask), _overlay(image, mask), trace(mask), int(np.count_nonzero(visible)), doubt, strangeness
    )


@dataclass(frozen=True)
class Store:
    folder: Path
    maker: str  # a digest of the model and of the code that applies it

    def path(self, sample: Sample) -> Path:
        source = [self.maker, os.path.abspath(sample.path), stamp(sample.path), stamp(sample.exclude)]
        key = hashlib.sha256(repr(source).encode(errors="replace")).hexdigest()[:32]
        return self.folder / key[:2] / f"{key}.npz"


def save_result(result: Result, path: Path) -> None:
    tracing = result.tracing
    with written(path) as partial:
        np.savez(
            partial,
            mask_png=np.frombuffer(result.mask_png, np.uint8),
            overlay_jpg=np.frombuffer(result.overlay_jpg, np.uint8),
            points=np.vstack([np.empty((0, 3)), *tracing.lines]).astype(np.float32),
            line_ends=np.cumsum([len(line) for line in tracing.lines], dtype=np.int64),
            edge_steps=tracing.edge_steps,
            counts=[tracing.tips, tracing.branch_points, tracing.area, result.visible_area],
            doubts=[result.uncertainty, result.unfamiliarity],
        )


def load_result(path: Path) -> Result:
    with np.load(path) as stored:
        tips, branch_points, area, visible_area = stored["counts"].tolist()
        lines = np.split(stored["points"].astype(np.float64), stored["line_ends"])[:-1]
        tracing = Tracing(lines, tips, branch_points, area, stored["edge_steps"])
        pictures = stored["mask_png"].tobytes(), stored["overlay_jpg"].tobytes()
        return Result(*pictures, tracing, visible_area, *stored["doubts"].tolist())


def _uncertainty(logits: Scores, visible: Mask) -> float:
    """The share of possible root pixels that could as well be soil. A speck in an empty image counts for little."""
    possible = logits[(logits > -1.5) & visible]
    return float(np.count_nonzero(possible < 1.5) / (len(possible) + 0.002 * logits.size))


def _overlay(image: Pixels, mask: Mask) -> bytes:
    shrink = min(1.0, LONGEST_OVERLAY / max(mask.shape))
    picture = cv2.cvtColor(rescale(image, shrink), cv2.COLOR_RGB2BGR)
    roots, pixels = np.flatnonzero(rescale(mask.view(np.uint8) * np.uint8(255), shrink) > 63), picture.reshape(-1, 3)
    pixels[roots] = pixels[roots] // 2 + OVERLAY_BGR // 2
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
