"""What a run used, for its record."""

import platform
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from milcam import __version__

LIBRARIES = ("snakemake", "torch", "timm", "numpy", "scipy", "pillow", "opencv-python-headless", "pydensecrf2")


def versions() -> dict[str, str]:
    """Of the environment that calls it."""
    found = {"milcam": __version__, "python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
