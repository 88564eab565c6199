"""pydensecrf2 insists on a Cython that cannot build for Python 3.13, so there milcam's wheel carries its own build."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CARRIES_THE_CRF = sys.version_info >= (3, 13)


class CrfHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return ["cython>=3.1", "pip", "setuptools>=70.1"] if CARRIES_THE_CRF else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not CARRIES_THE_CRF:
            build_data["tag"] = "py311.py312-none-any"
            return
        self._scratch = TemporaryDirectory()
        options = ["--no-deps", "--no-compile", "--no-build-isolation", "--use-pep517", "--target", self._scratch.name]
        subprocess.run([sys.executable, "-m", "pip", "install", *options, "pydensecrf2==1.1"], check=True)
        licence = next(Path(self._scratch.name).rglob("LICENSE"))
        files = {f"{self._scratch.name}/pydensecrf": "pydensecrf", str(licence): "pydensecrf/LICENSE"}
        build_data.update(pure_python=False, infer_tag=True, force_include=files, force_include_editable=files)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if CARRIES_THE_CRF:
            self._scratch.cleanup()
