"""The compared methods, by config key. A new one is a module, or a function in attention.py, and a line here."""

import importlib
from collections.abc import Callable
from typing import Any, NamedTuple


class Entry(NamedTuple):
    title: str
    function: str  # module:name

    def load(self) -> Callable[..., Any]:
        module, name = self.function.split(":")
        function: Callable[..., Any] = getattr(importlib.import_module(module), name)
        return function


ATTENTION = {
    "cam": Entry("CAM", "milcam.compare.attention:cam"),
    "grad_cam": Entry("Grad-CAM", "milcam.compare.attention:grad_cam"),
    "grad_cam_pp": Entry("Grad-CAM++", "milcam.compare.attention:grad_cam_pp"),
    "smoothgrad": Entry("SMOOTHGRAD", "milcam.compare.attention:smoothgrad"),
    "smooth_grad_cam_pp": Entry("Smooth Grad-CAM++", "milcam.compare.attention:smooth_grad_cam_pp"),
    "score_cam": Entry("Score-CAM", "milcam.compare.attention:score_cam"),
}

BASELINES = {
    "mi_ace": Entry("MI-ACE", "milcam.compare.baselines.mi_ace:fit"),
    "mi_svm": Entry("miSVM", "milcam.compare.baselines.mi_svm:fit"),
    "mi_forests": Entry("MIForests", "milcam.compare.baselines.mi_forests:fit"),
}
