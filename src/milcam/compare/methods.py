"""The compared methods, by config key. A new one is a module, or a function in attention.py, and a line here."""

import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

from milcam.settings.config import Settings

MIL_CAM = "mil_cam"  # always in Table 1, so no key of ATTENTION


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


def on_bag_labels_alone(config: Settings) -> dict[str, Any]:
    """The changes that give Table 1 its classifier and its MIL-CAM.

    A classifier of crops has also seen drawn roots, through a decoder that no other map could use. So the same encoder
    is trained again on whole bags, and Algorithm 1 gets the features that the other methods weigh.
    """
    if config.classifier.lesson == "whole_bags":
        return {}
    return {
        "classifier.lesson": "whole_bags",
        "classifier.rounds": [config.compare.classifier_steps],
        "classifier.unit": "steps",
        "classifier.batch_size": 1,
        "classifier.learning_rate": config.compare.learning_rate,
        "features.level": min(config.compare.attention_level, config.classifier.levels),
        "features.untaught": False,
        "milcam.epochs": 20,
        "milcam.learning_rate": 0.05,
        "milcam.root_weight": 1.0,
        "milcam.least_threshold": 0.0,
    }
