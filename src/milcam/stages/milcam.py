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


class LinearModel(NamedTuple):
    """Eq. 1 for two classes: the root class's weights and bias, less the soil class's."""

    weights: NDArray[np.float64]
    bias: float

    @classmethod
    def load(cls, path: Path) -> "LinearModel":
        stored = read_json(path)
        return cls(np.array(stored["weights"]), stored["bias"])

    def save(self, path: Path) -> None:
        write_json(path, {"weights": self.weights.tolist(), "bias": self.bias})


def fit_milcam(instances: Instances, settings: Milcam, rng: Generator) -> tuple[LinearModel, list[Record]]:
    """Return the model of the epoch with the least loss, and every epoch's loss."""
    features = instances.features.astype(np.float64)
    mean, spread = (features.mean(axis=0), features.std(axis=0) + 1e-6) if settings.standardize else (0.0, 1.0)
    inputs = np.column_stack([(features - mean) / spread, np.ones(len(features))])
    bags = np.unique(instances.bag, return_inverse=True)[1]

    labels = instances.in_root_bag
    if settings.start == "classifier" and not np.isnan(instances.prior).any():
        labels = relabel(expit(instances.prior), bags, instances.in_root_bag, settings.least_threshold)
    parameters, velocity = np.zeros(inputs.shape[1]), np.zeros(inputs.shape[1])
    fits, losses = [], []
    for _ in progress(range(settings.epochs), "Fitting MIL-CAM", settings.epochs):
        _descend(parameters, velocity, inputs, labels, settings, rng)
        logits = inputs @ parameters
        fits.append(parameters.copy())
        surprise = np.logaddexp(0, np.where(labels, -logits, logits))
        losses.append(float(np.average(surprise, weights=np.where(labels, settings.root_weight, 1.0))))
        labels = relabel(expit(logits), bags, instances.in_root_bag, settings.least_threshold)

    best = fits[int(np.argmin(losses))]
    weights = best[:-1] / spread
    curve = [{"step": epoch, "loss": loss} for epoch, loss in enumerate(losses, start=1)]
    return LinearModel(weights, float(best[-1] - np.sum(weights * mean))), curve


def relabel(
    chances: NDArray[Any], bags: NDArray[np.intp], in_root_bag: NDArray[np.bool_], least_threshold: float
) -> NDArray[np.bool_]:
    """In each root bag, the instances above Otsu's threshold are root."""
    thresholds = np.maximum(otsu_by_group(chances, bags, int(bags.max()) + 1), least_threshold)
    return np.asarray(in_root_bag & (chances >= thresholds[bags]))


def _descend(
    parameters: NDArray[np.float64],
    velocity: NDArray[np.float64],
    inputs: NDArray[np.float64],
    labels: NDArray[np.bool_],
    settings: Milcam,
    rng: Generator,
) -> None:
    """One epoch of SGD with momentum on Eq. 3, in place."""
    order, size = rng.permutation(len(inputs)), settings.batch_size
    weights = np.where(labels, settings.root_weight, 1.0)
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        batch = inputs[rows]
        velocity *= settings.momentum
        # The two classes' weights move by equal and opposite steps, so their difference moves by twice as much.
        velocity += ((expit(batch @ parameters) - labels[rows]) * weights[rows]) @ batch * (2 / len(rows))
        parameters -= settings.learning_rate * velocity
