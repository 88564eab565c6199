"""Training state that outlives a killed job. It lies outside the rule's outputs, which Snakemake deletes."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from milcam.io.files import written


@dataclass
class Checkpoint:
    folder: Path  # one job's own, and also its scratch space
    key: str = ""
    seconds: float = 60
    last_saved: float = field(default_factory=time.monotonic)

    @classmethod
    def keyed(cls, folder: Path, inputs: Iterable[Path], settings: Any, seconds: float) -> "Checkpoint":
        """Only a job with the same settings and the same content in every input finds this checkpoint again."""
        digest = hashlib.sha256(json.dumps([settings, torch.__version__], sort_keys=True).encode())
        for path in inputs:
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        return cls(folder, digest.hexdigest(), seconds)

    @property
    def path(self) -> Path:
        return self.folder / f"state-{self.key}.pt"

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self.last_saved >= self.seconds

    def load(self) -> dict[str, Any] | None:
        if not self.path.exists():
            self.discard()
            return None
        state: dict[str, Any] = torch.load(self.path, map_location="cpu", weights_only=True)
        return state

    def save(self, state: dict[str, Any]) -> None:
        with written(self.path) as partial, partial.open("wb") as stream:
            torch.save(state, stream)
        self.last_saved = time.monotonic()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
