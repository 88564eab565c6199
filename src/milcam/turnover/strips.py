"""A window's visits side by side in their common frame, with its roots marked as new, kept and gone."""

from collections.abc import Sequence

import cv2
import numpy as np

from milcam.turnover.measures import changed
from milcam.turnover.texture import moved, shrinking
from milcam.turnover.window import History

NEW, KEPT, GONE = (255, 230, 0), (0, 150, 255), (255, 0, 130)
WIDEST_TILE, TILES_ACROSS, GUTTER = 340, 6, 4


def strip_jpg(history: History, titles: Sequence[str]) -> bytes:
    """A visit that was left out stands where it was taken, dimmed."""
    enlarge = np.linalg.inv(shrinking(history.scale))
    frames = [
        (history.placed[number].onto_frame if number in history.placed else np.eye(3)) @ enlarge
        for number in range(len(titles))
    ]
    sizes = [np.array([[0, 0], preview.shape[1::-1]], float) for preview in history.previews]
    corners = np.vstack([moved(size, frame) for size, frame in zip(sizes, frames, strict=True)])
    zoom = min(1.0, WIDEST_TILE / np.ptp(corners, axis=0).max())
    onto_tile = np.vstack([np.column_stack([np.eye(2), -corners.min(axis=0)]) * zoom, [0, 0, 1]])
    width, height = np.ceil(np.ptp(corners, axis=0) * zoom).astype(int).tolist()
    times, across = {number: time for time, number in enumerate(history.placed)}, min(len(titles), TILES_ACROSS)
    sheet = np.full((-(-len(titles) // across) * (height + GUTTER), across * (width + GUTTER), 3), 255, np.uint8)
    for number, (preview, title) in enumerate(zip(history.previews, titles, strict=True)):
        tile = cv2.warpAffine(preview, (onto_tile @ frames[number])[:2], (width, height), borderValue=(60, 60, 60))
        if number in times:
            _mark(tile, history, times[number], onto_tile)
        else:
            tile, title = tile // 2, f"{title}, not aligned"
        cv2.rectangle(
            tile, (0, 0), (cv2.getTextSize(title, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)[0][0] + 8, 20), (0, 0, 0), -1
        )
        cv2.putText(tile, title, (4, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
        top, left = number // across * (height + GUTTER), number % across * (width + GUTTER)
        sheet[top : top + height, left : left + width] = tile
    return cv2.imencode(".jpg", sheet[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _mark(tile: np.ndarray, history: History, time: int, onto_tile: np.ndarray) -> None:
    shown = history.alive[time] & history.signs.in_view[time]
    for flags, colour in zip([shown, *(changed(history, time) if time else ())], (KEPT, NEW, GONE), strict=False):
        places = np.rint(8 * moved(history.atlas.places[time, flags], onto_tile)).astype(np.int32)
        lines = [places[span] for span in history.atlas.runs.split(flags).spans]
        cv2.polylines(tile, lines, False, colour, 1 if history.scale < 0.4 else 2, cv2.LINE_8, 3)
