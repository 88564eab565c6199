"""Arrays kept by key outside the rules' outputs, so that a new visit does not redo the old ones.

It is only a cache: no rule may count on finding an entry.
"""

import hashlib
import io
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from milcam.errors import InputError
from milcam.io.files import read_json, write_text

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Store:
    folder: Path

    def find(self, key: str) -> Arrays | None:
        """Entries are not flushed to disk, so a power cut may leave one that fails its checksums."""
        try:
            return unpacked(self._path(key).read_bytes())
        except (FileNotFoundError, BadZipFile, EOFError, ValueError):
            return None

    def fetch(self, key: str, make: Callable[[], Arrays]) -> Arrays:
        if (arrays := self.find(key)) is None:
            arrays, path = make(), self._path(key)
            path.parent.mkdir(parents=True, exist_ok=True)
            (own := path.with_name(uuid4().hex)).write_bytes(packed(arrays))  # two jobs may be at copies of one image
            own.replace(path)
        return arrays

    def prune(self, used: Mapping[str, Sequence[str]]) -> None:
        """`used` has this run's keys by image path. Other images keep their last entries for as long as they exist."""
        index = self.folder / "index.json"
        earlier = read_json(index) if index.exists() else {}
        kept = {image: keys for image, keys in earlier.items() if image not in used and os.path.exists(image)} | dict(
            used
        )
        write_text(index, json.dumps(kept))
        wanted = {f"{key}.npz" for keys in kept.values() for key in keys}
        for folder in self.folder.glob("*/"):
            for name in set(os.listdir(folder)) - wanted:
                (folder / name).unlink()

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.npz"


def key_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def content_key(path: Path | None) -> str | None:
    """A file's place and time change when a study is moved or copied, and what it holds does not."""
    if path is None:
        return None
    try:
        if path.is_dir():
            os.listdir(path)
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        remedy = "Mend the link, or delete it." if os.path.islink(path) else "Check its permissions and its disk."
        raise InputError(f"{path}: cannot be opened ({error.strerror}). {remedy}") from None


def packed(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    return content.getvalue()


def unpacked(content: bytes) -> Arrays:
    with np.load(io.BytesIO(content)) as stored:
        return dict(stored)


def as_array(content: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(content, np.uint8)
