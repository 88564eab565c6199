"""The audit's folder. It is the user's work, and Snakemake looks into it while it plans, so this imports nothing heavy.

size.json    how many units were asked for
sample.json  every unit's weight and ticket, by stratum, and how many are drawn
answers/     a confirmed mask for each audited unit
drafts/      corrections to units that are not confirmed yet
"""

from pathlib import Path
from typing import NamedTuple, TypedDict

from milcam.errors import InputError
from milcam.io.files import read_json, write_json
from milcam.study.manifest import stamp

FORMAT_VERSION = 1


class Stratum(TypedDict):
    """Units that are drawn among themselves. The lists run by ticket."""

    units: list[str]
    weights: list[float]
    tickets: list[float]
    share: float  # of the draws, against the other strata
    drawn: int


class Folder(NamedTuple):
    path: Path

    def size(self) -> int:
        return int(read_json(path)["size"]) if (path := self.path / "size.json").exists() else 0

    def ask_for(self, size: int) -> None:
        """A sample never shrinks."""
        if size > self.size():
            write_json(self.path / "size.json", {"size": size})

    def strata(self) -> list[Stratum]:
        if not (path := self.path / "sample.json").exists():
            return []
        if (stored := read_json(path))["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path}: made by a later milcam. Upgrade milcam to use it.")
        return list(stored["strata"])

    def save(self, strata: list[Stratum]) -> None:
        write_json(self.path / "sample.json", {"format_version": FORMAT_VERSION, "strata": strata})

    def drawn_names(self) -> set[str]:
        return {unit.partition("/")[0] for each in self.strata() for unit in each["units"][: each["drawn"]]}

    def state(self) -> list[tuple[str, object]]:
        """Changes with all that the user can change here."""
        files = [*self.path.glob("size.json"), *sorted(self.path.glob("answers/[!.]*"))]
        return [(path.name, stamp(path)) for path in files]
