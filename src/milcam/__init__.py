"""Root segmentation from root/soil labels."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from milcam.errors import InputError
    from milcam.io.images import read_image
    from milcam.predict.model import Model, load_model
    from milcam.traits.measure import measure

# ONNX Runtime would report each use to its maker, under an identifier that it keeps in the home folder.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
__all__ = ["InputError", "Model", "load_model", "measure", "read_image"]

_HOMES = {
    "InputError": "errors",
    "Model": "predict.model",
    "load_model": "predict.model",
    "measure": "traits.measure",
    "read_image": "io.images",
}


def __getattr__(name: str) -> Any:
    """Import on first use: the workflow loads this package on hosts that have only Snakemake."""
    if name not in _HOMES:
        raise AttributeError(f"module 'milcam' has no attribute '{name}'")
    return getattr(importlib.import_module(f"milcam.{_HOMES[name]}"), name)
