"""The model folder: all that prediction needs. It holds numbers, a graph and JSON, so loading it runs no code."""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from milcam import __version__
from milcam.errors import InputError
from milcam.io.files import Record, read_json, write_json, written

FORMAT_VERSION = 2
WEIGHTS, CPU_GRAPH, DESCRIPTION = "weights.safetensors", "cpu.onnx", "model.json"


def write_model(folder: Path, weights: Path, cpu_graph: Path, description: Mapping[str, Any]) -> None:
    for source, name in ((weights, WEIGHTS), (cpu_graph, CPU_GRAPH)):
        with written(folder / name) as partial:
            shutil.copyfile(source, partial)
    header = {"format_version": FORMAT_VERSION, "milcam_version": __version__, "sha256": _checksums(folder)}
    write_json(folder / DESCRIPTION, header | dict(description))


def read_description(folder: Path) -> Record:
    """Also refuse a model that is incomplete, damaged or from a later release."""
    try:
        description: Record = read_json(folder / DESCRIPTION)
        if description["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder}: made by milcam {description['milcam_version']}. Upgrade milcam to use it.")
        if description["sha256"] != _checksums(folder):
            raise InputError(f"{folder}: its files are damaged, or come from two models. Copy the whole folder again.")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: not a milcam model ({error}). Name the results/model folder of a run.") from None
    return description


def _checksums(folder: Path) -> dict[str, str]:
    return {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in (WEIGHTS, CPU_GRAPH)}
