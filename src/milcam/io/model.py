"""The model folder: all that prediction needs. It holds numbers and JSON, so loading it runs no code."""

import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from milcam import __version__
from milcam.io.files import write_json, written
from milcam.io.packs import Site

FORMAT_VERSION = 1


def export_model(network: Path, site: Site, settings: Mapping[str, Any], weights: Path, description: Path) -> None:
    with written(weights) as partial:
        shutil.copyfile(network, partial)
    header = {"format_version": FORMAT_VERSION, "milcam_version": __version__}
    write_json(description, header | {"site": asdict(site), "settings": settings})
