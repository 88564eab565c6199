"""The frames of a video at their full depth, turned and mirrored as a player shows them."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from milcam.io.page import Levels, Page


def frame_count(path: Path) -> int:
    with path.open("rb") as stream, av.open(stream, "r") as video:
        return sum(packet.size > 0 and not packet.is_discard for packet in video.demux(video=0))


def video_pages(path: Path) -> Iterator[Page]:
    with path.open("rb") as stream, av.open(stream, "r") as video:
        is_lossy = video.streams.video[0].codec_context.codec.lossy
        for frame in video.decode(video=0):
            depths = [component.bits for component in frame.format.components]
            layout = "rgb24" if max(depths) <= 8 else "gray16le" if len(depths) == 1 else "rgb48le"
            yield Page(_as_shown(np.atleast_3d(frame.to_ndarray(format=layout)), frame), is_lossy=is_lossy)


def _as_shown(levels: Levels, frame: av.VideoFrame) -> Levels:
    """The display matrix takes the stored pixel (x, y) to (ax + cy, bx + dy)."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return levels
    (a, b), (c, d) = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2].tolist()
    turned, down, across = (levels.swapaxes(0, 1), b, c) if abs(b) > abs(a) else (levels, d, a)
    return turned[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]
