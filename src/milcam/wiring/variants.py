"""Variants of the config, for seeds and sweeps. Two variants share every stage before their first difference."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import product
from typing import Any

from milcam.errors import InputError
from milcam.settings.config import Settings
from milcam.settings.loading import resolve

MAIN = "main"
STAGES = ("tiling", "classifier", "features", "bags", "milcam", "pseudo_labels", "unet", "crf", "evaluation")
SHARED_KEYS = ("seed", "supervision", "mixed_precision")
MOST_VARIANTS = 500
LONGEST_NAME = 100

Changes = dict[str, Any]  # by dotted key


class Variants:
    def __init__(self, config: Settings) -> None:
        self._base = config.plain()
        self._changes: dict[str, Changes] = {MAIN: {}}
        self._configs = {MAIN: config}

    def __getitem__(self, name: str) -> Settings:
        return self._configs[name]

    def add(self, changes: Changes) -> str:
        """Register a variant, and those of its earlier stages. Return its name."""
        config = self._resolved(changes)
        wanted = dict(flattened(config.plain()))
        base = dict(flattened(self._base))
        differences = {key: wanted[key] for key in sorted(wanted) if wanted[key] != base.get(key)}
        for stage in STAGES:
            own = _up_to(differences, stage)
            if (name := _name(own)) not in self._changes:
                # Not checked again: an earlier stage's changes may not fit the later stages without theirs.
                sections = {key: getattr(config, key) for key in _felt_by(stage)}
                self._changes[name], self._configs[name] = own, self[MAIN].model_copy(update=sections)
        return name

    def up_to(self, name: str, stage: str) -> str:
        """The variant whose files serve `name` at this stage."""
        return _name(_up_to(self._changes[name], stage))

    def _resolved(self, changes: Changes) -> Settings:
        nested = (
            reduce(lambda inner, key: {key: inner}, key.split(".")[::-1], value) for key, value in changes.items()
        )
        return resolve(self._base, *nested)


def sweep_grid(sweep: Mapping[str, Any]) -> list[Changes]:
    """Every combination of the listed values."""
    axes = dict(flattened(sweep))
    size = 1
    for key, values in axes.items():
        if key.split(".")[0] not in (*STAGES, *SHARED_KEYS):
            raise InputError(f"Config key sweep.{key}: only {', '.join(STAGES + SHARED_KEYS)} can be swept.")
        if not isinstance(values, list) or not values:
            raise InputError(f"Config key sweep.{key}: give a list of values, such as [1, 2].")
        size *= len(values)
    if size > MOST_VARIANTS:
        raise InputError(f"Config key sweep: {size} combinations, and the limit is {MOST_VARIANTS}. List fewer values.")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())] if axes else []


def flattened(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _felt_by(stage: str) -> tuple[str, ...]:
    return (*SHARED_KEYS, *STAGES[: STAGES.index(stage) + 1])


def _up_to(changes: Changes, stage: str) -> Changes:
    return {key: value for key, value in changes.items() if key.split(".")[0] in _felt_by(stage)}


def _name(changes: Changes) -> str:
    plain = "_".join(f"{key}-{value}" for key, value in changes.items()) or MAIN
    safe = re.sub(r"[^A-Za-z0-9._-]+", "-", plain)[:LONGEST_NAME].strip("-")
    return safe if safe == plain else f"{safe}-{hashlib.sha256(json.dumps(changes).encode()).hexdigest()[:6]}"
