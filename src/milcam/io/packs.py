"""Tiles packed end to end in one file, and read a few rows at a time, so memory does not grow with their number."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from milcam.io.files import read_json, write_json, written
from milcam.io.images import Pixels


@dataclass(frozen=True)
class Tile:
    image: str
    bag: int
    is_root: bool  # the bag's label: a root bag of several tiles may have tiles with no root
    x: int  # in the image at working scale
    y: int
    width: int
    height: int
    offset: int  # pixels before it in the pack
    for_classifier: bool
    for_unet: bool
    likeness: float = 1.0  # of a soil tile: how often to show it, by how much it resembles the root tiles


class Pack:
    """One array a tile: its colours (3 channels) or its labels (1)."""

    def __init__(self, path: Path, channels: int) -> None:
        self._channels = channels
        self._stream, self._lock = path.open("rb", buffering=0), threading.Lock()

    def __del__(self) -> None:
        if hasattr(self, "_stream"):
            self._stream.close()

    def read(self, tile: Tile, top: int = 0, rows: int | None = None) -> Pixels:
        rows = tile.height - top if rows is None else min(rows, tile.height - top)
        start = (tile.offset + top * tile.width) * self._channels
        with self._lock:
            self._stream.seek(start)
            content = self._stream.read(rows * tile.width * self._channels)
        return np.frombuffer(content, np.uint8).reshape(rows, tile.width, self._channels)


@contextmanager
def label_pack(path: Path, tiles: Sequence[Tile]) -> Iterator[Callable[[Tile, np.ndarray], None]]:
    """Yield a function that stores a tile's labels. Tiles never stored are all soil."""
    with written(path) as partial, partial.open("wb") as stream:
        stream.truncate(max((tile.offset + tile.width * tile.height for tile in tiles), default=0))

        def store(tile: Tile, labels: np.ndarray) -> None:
            stream.seek(tile.offset)
            stream.write(labels.astype(np.uint8).tobytes())

        yield store


@dataclass(frozen=True)
class Site:
    """What tiling found out about the roots."""

    scale: float
    root_width: float  # in the images' own pixels
    dark_share: float

    @classmethod
    def load(cls, index: Path) -> "Site":
        return cls(**read_json(index)["site"])


def write_index(path: Path, site: Site, tiles: Sequence[Tile]) -> None:
    write_json(path, {"site": asdict(site), "tiles": [asdict(tile) for tile in tiles]})


class Tiles:
    """What the tiling stage hands to the others."""

    def __init__(self, index: Path, pixels: Path) -> None:
        self.all = [Tile(**fields) for fields in read_json(index)["tiles"]]
        self.site = Site.load(index)
        self.root_width = self.site.root_width * self.site.scale  # in the tiles' pixels
        self.pixels = Pack(pixels, 3)

    @cached_property
    def for_classifier(self) -> list[Tile]:
        return [tile for tile in self.all if tile.for_classifier]

    @cached_property
    def for_unet(self) -> list[Tile]:
        return [tile for tile in self.all if tile.for_unet]


def as_bags(tiles: Sequence[Tile]) -> list[list[Tile]]:
    bags: dict[int, list[Tile]] = {}
    for tile in tiles:
        bags.setdefault(tile.bag, []).append(tile)
    return list(bags.values())
