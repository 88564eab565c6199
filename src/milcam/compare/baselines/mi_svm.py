"""miSVM (Andrews et al. 2003): fit an RBF SVM, relabel the root bags' instances with it, and repeat."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from milcam.compare.superpixels import Features, at_most, best_in_each_bag
from milcam.stages.bags import Instances

ROUNDS, PENALTY = 6, 10.0
SOIL_WEIGHT = 2  # at first, most root labels are wrong
MOST_INSTANCES = 8000  # fitting time grows with the square
SCORE_RANGE = 6  # with arcsinh, any margin fits the stored range


def fit(instances: Instances, rng: Generator) -> Callable[[Features], np.ndarray]:
    features, bags, in_root_bag, *_ = at_most(instances, MOST_INSTANCES, rng)
    # The published gamma of 1 is for features in 0-1. This is its counterpart for standardised ones.
    gamma = 0.4 / features.shape[1]
    labels = in_root_bag
    for _ in range(ROUNDS):
        machine = SVC(C=PENALTY, gamma=gamma, class_weight={False: SOIL_WEIGHT, True: 1}).fit(features, labels)
        margins = _margins(machine, features, gamma)
        relabelled = in_root_bag & (margins > 0)
        witnesses = best_in_each_bag(margins, bags)
        relabelled[witnesses] = in_root_bag[witnesses]
        if np.array_equal(relabelled, labels):
            break
        labels = relabelled
    return lambda features: SCORE_RANGE * np.arcsinh(_margins(machine, features, gamma))


def _margins(machine: SVC, features: Features, gamma: float) -> np.ndarray:
    """`decision_function` as matrix products, which is ten times faster."""
    support, weights = machine.support_vectors_.astype(features.dtype), machine.dual_coef_[0].astype(features.dtype)
    parts = np.array_split(features, len(features) // 500 + 1)
    return np.concatenate([rbf_kernel(part, support, gamma) @ weights for part in parts]) + machine.intercept_[0]
