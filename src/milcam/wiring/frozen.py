"""The manifest: what Snakemake resolves once at the start of a run, and every job reads.

Sheets and config files may change while a run is going, and on a cluster each job loads the workflow anew.
"""

import atexit
import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar, cast

from pydantic import TypeAdapter

from milcam.io.files import read_json
from milcam.settings.config import Settings
from milcam.study.manifest import Sample, Study
from milcam.study.sequences import Sequence
from milcam.study.tracings import Tracings

T = TypeVar("T")
FOLDER_VARIABLE = "MILCAM_MANIFEST"


def start_manifest() -> None:
    """In a folder of this run's own, since a second run may start before Snakemake refuses it."""
    Path(".snakemake").mkdir(exist_ok=True)
    os.environ[FOLDER_VARIABLE] = folder = os.path.relpath(tempfile.mkdtemp(prefix="manifest-", dir=".snakemake"))
    atexit.register(shutil.rmtree, os.path.abspath(folder), ignore_errors=True)


class Part(NamedTuple, Generic[T]):
    name: str
    kind: type[T]

    def write(self, content: T) -> T:
        self._path().write_text(json.dumps(TypeAdapter(self.kind).dump_python(content), default=str), "ascii")
        return content

    def read(self) -> T:
        return TypeAdapter(self.kind).validate_python(read_json(self._path()))

    def _path(self) -> Path:
        return Path(os.environ[FOLDER_VARIABLE], f"{self.name}.json")


SETTINGS = Part("settings", Settings)
STUDY = Part("study", Study)
TEACHING = Part("teaching", list[Sample])
SEASON = Part("season", Study)
TRACED_LENGTHS = Part("traced_lengths", cast(type[Tracings | None], Tracings | None))
SERIES = Part("series", list[list[list[Sample]]])  # shards of windows of visits
SEQUENCES = Part("sequences", dict[str, Sequence])
