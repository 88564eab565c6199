"""The report of `track`: scores, and for each sequence the paper's three rows, an animation and the area by frame."""

import statistics
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from milcam.io.archives import open_archives
from milcam.io.files import Record
from milcam.io.images import Mask, Pixels, decode_png, resize, scaled_shape
from milcam.report.page import new_figure, write_page
from milcam.study.sequences import Sequence
from milcam.track.arrays import Stored
from milcam.track.evaluation import DELIVERED
from milcam.track.frames import Frames
from milcam.track.tracks import Tracks

SHOWN_SEQUENCES, COLUMNS, ANIMATED_FRAMES, SIDE = 12, 5, 60, 320
POINT, TRUTH, TINT = (0, 255, 0), (255, 40, 40), (0, 230, 255)


def write_tracking(
    sequences: Mapping[str, Sequence], evaluations: list[Record], files: Any, costs: list[Record], path: Path
) -> None:
    """`files` holds one list a kind of file, in the order of `evaluations`."""
    rows: list[Record] = [
        {"name": each["name"], "frames": len(each["areas"]), "rounds_run": each["rounds"]}
        | {"kind": "thin" if each["thin"] else "bulky"}
        | {"points": sum(frame["points"] for frame in each["areas"])}
        | {score["stage"]: score["f1"] for score in each["scores"]}
        for each in evaluations
    ]
    scored = [row[DELIVERED] for row in rows if DELIVERED in row]
    stored = zip(files.frames, files.labels, files.points, files.tracks, files.masks, strict=True)
    shown = [
        _section(sequences[each["name"]], each["areas"], *own)
        for each, own in zip(evaluations[:SHOWN_SEQUENCES], stored, strict=False)
    ]
    write_page("tracking.html", path, rows=rows, mean=scored and statistics.mean(scored), shown=shown, costs=costs)


def _section(
    sequence: Sequence, areas: list[Record], frames: Path, labels: Path, points: Path, tracks: Path, masks: Path
) -> Record:
    pictures, members, places, chance = Stored(frames), Stored(labels), np.load(points), Tracks.load(tracks).chances
    shape = scaled_shape(pictures.shape[1:], SIDE / max(pictures.shape[1:3]))
    pointed = np.unique(places[:, 0]).astype(int)
    columns = sorted(set(pointed[((np.arange(COLUMNS) + 0.5) / COLUMNS * len(pointed)).astype(int)].tolist()))
    true_masks = enumerate(Frames(sequence.truth).masks() if sequence.truth else ())
    truths = {index: _shrunk(mask, shape) for index, mask in true_masks if index in columns}

    def marked(index: int, truth: Mask | None = None) -> Pixels:
        picture = resize(pictures[index], shape)
        if truth is not None:
            picture[cv2.morphologyEx(truth.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0] = TRUTH
        for _, y, x in places[places[:, 0] == index]:
            for radius, colour in ((5, (0, 0, 0)), (4, POINT)):
                cv2.circle(picture, (int(x * shape[1]), int(y * shape[0])), radius, colour, -1, cv2.LINE_AA)
        return picture

    def heat(index: int) -> Pixels:
        return np.asarray(colormaps["magma"](resize(chance[members[index]], shape), bytes=True)[..., :3])

    with open_archives([masks]) as stored:

        def mask(index: int) -> Mask:
            return _shrunk(decode_png(stored[areas[index]["stem"]]) > 0, shape)

        def tinted(index: int) -> Pixels:
            picture = marked(index)
            return np.where(mask(index)[..., None], 0.6 * picture + 0.4 * np.array(TINT), picture).astype(np.uint8)

        return {
            "name": sequence.name,
            "columns": columns,
            "rows": {
                "frame and point": [marked(index, truths.get(index)) for index in columns],
                "probability": [heat(index) for index in columns],
                "mask": [mask(index).astype(np.uint8) * np.uint8(255) for index in columns],
            },
            "animation": [tinted(index) for index in range(0, len(areas), -(-len(areas) // ANIMATED_FRAMES))],
            "areas": _area_plot(areas),
        }


def _shrunk(mask: Mask, shape: tuple[int, int]) -> Mask:
    return resize(mask.astype(np.float32), shape) > 0.3  # under a half, so that a thin root stays visible


def _area_plot(areas: list[Record]) -> Figure:
    figure, (panel,) = new_figure(width=5.8)
    panel.plot([frame["area_px"] for frame in areas], label="tracked", marker="." if len(areas) < 50 else "")
    if areas[0]["true_area_px"] is not None:
        panel.plot([frame["true_area_px"] for frame in areas], label="true", linestyle="--")
        panel.legend(frameon=False)
    panel.set(xlabel="frame", ylabel="object area, px", ylim=(0, None))
    panel.locator_params(axis="x", integer=True)
    return figure
