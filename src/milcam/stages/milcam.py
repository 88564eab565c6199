"""Stage 5: fit MIL-CAM's linear softmax model (Algorithm 1)."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import expit

from milcam.io.files import Record, read_json, write_json
from milcam.masks.otsu import otsu_by_group
from milcam.parallel import progress
from milcam.settings.stages import Milcam
from milcam.stages.bags import Instances

PLAIN_SOIL_LOGIT = -4.0  # a root bag's other instances are taught as soil only below this
SURE_LOGIT = 2.0  # in a soil bag, this may be a root that the labeller missed
DECAY = 0.1  # keeps a correction small, since its features are many and its bags few


class LinearModel(NamedTuple):
    """Eq. 1 for two classes: the root class's weights and bias, less the soil class's."""

    weights: NDArray[np.float64]
    bias: float
    corrects: bool = False  # it is added to the network's own log-odds

    @classmethod
    def load(cls, path: Path) -> "LinearModel":
        stored = read_json(path)
        return cls(np.array(stored["weights"]), stored["bias"], stored["corrects"])

    def save(self, path: Path) -> None:
        write_json(path, {"weights": self.weights.tolist(), "bias": self.bias, "corrects": self.corrects})


class Examples(NamedTuple):
    inputs: NDArray[np.float64]
    offsets: NDArray[np.float64]
    labels: NDArray[np.bool_]
    weights: NDArray[np.float64]


def fit_milcam(instances: Instances, settings: Milcam, rng: Generator) -> tuple[LinearModel, list[Record]]:
    """Return the model of the epoch with the least loss, and every epoch's loss."""
    features = instances.features.astype(np.float64)
    mean, spread = (features.mean(axis=0), features.std(axis=0) + 1e-6) if settings.standardize else (0.0, 1.0)
    inputs = np.column_stack([(features - mean) / spread, np.ones(len(features))])
    bags = np.unique(instances.bag, return_inverse=True)[1]

    def labelled(labels: NDArray[np.bool_]) -> Examples:
        return Examples(inputs, np.zeros(len(inputs)), labels, np.where(labels, settings.root_weight, 1.0))

    corrects = settings.start == "classifier" and not np.isnan(instances.prior).any()
    examples = _suspects(inputs, instances, settings) if corrects else labelled(instances.in_root_bag)
    parameters, velocity = np.zeros(inputs.shape[1]), np.zeros(inputs.shape[1])
    fits, losses = [], []
    for _ in progress(range(settings.epochs), "Fitting MIL-CAM", settings.epochs):
        _descend(parameters, velocity, examples, DECAY * corrects, settings, rng)
        logits = examples.offsets + inputs @ parameters
        fits.append(parameters.copy())
        surprise = np.logaddexp(0, np.where(examples.labels, -logits, logits))
        losses.append(float(np.average(surprise, weights=examples.weights)))
        if not corrects:  # a correction that relabels its own instances swells; the U-Net's rounds relabel for it
            examples = labelled(relabel(expit(logits), bags, instances.in_root_bag, settings.least_threshold))

    best = fits[int(np.argmin(losses))] if fits else parameters
    slopes = best[:-1] / spread
    curve = [{"step": epoch, "loss": loss} for epoch, loss in enumerate(losses, start=1)]
    return LinearModel(slopes, float(best[-1] - np.sum(slopes * mean)), corrects), curve


def relabel(
    chances: NDArray[Any], bags: NDArray[np.intp], in_root_bag: NDArray[np.bool_], least_threshold: float
) -> NDArray[np.bool_]:
    """In each root bag, the instances above Otsu's threshold are root."""
    thresholds = np.maximum(otsu_by_group(chances, bags, int(bags.max()) + 1), least_threshold)
    return np.asarray(in_root_bag & (chances >= thresholds[bags]))


def _suspects(inputs: NDArray[np.float64], instances: Instances, settings: Milcam) -> Examples:
    """What the network suspects takes its bag's label, so the fit learns what tells a faint root from a false alarm."""
    prior, in_root_bag = instances.prior.astype(np.float64), instances.in_root_bag
    labels = in_root_bag & (expit(prior) >= settings.least_threshold)
    is_soil = prior < np.where(in_root_bag, PLAIN_SOIL_LOGIT, SURE_LOGIT)
    return Examples(inputs, prior, labels, np.where(labels, settings.root_weight, is_soil))


def _descend(
    parameters: NDArray[np.float64],
    velocity: NDArray[np.float64],
    examples: Examples,
    decay: float,
    settings: Milcam,
    rng: Generator,
) -> None:
    """One epoch of SGD with momentum on Eq. 3, in place."""
    order, size = rng.permutation(len(examples.inputs)), settings.batch_size
    for start in range(0, len(order), size):
        inputs, offsets, labels, weights = (column[order[start : start + size]] for column in examples)
        slope = ((expit(offsets + inputs @ parameters) - labels) * weights) @ inputs / len(inputs)
        velocity *= settings.momentum
        # The two classes' weights move by equal and opposite steps, so their difference moves by twice as much.
        velocity += 2 * (slope + decay * parameters)
        parameters -= settings.learning_rate * velocity
