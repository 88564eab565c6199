"""MI-ACE (Zare et al. 2018): the direction that each root bag's best instance shares and the soil bags lack."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from milcam.compare.superpixels import Features, best_in_each_bag
from milcam.stages.bags import Instances

STARTS, MOST_STEPS = 1000, 100
SCORE_RANGE = 30  # spreads cosines over the stored range


def fit(instances: Instances, rng: Generator) -> Callable[[Features], np.ndarray]:
    soil, root = instances.take(~instances.in_root_bag), instances.take(instances.in_root_bag)
    variances, axes = np.linalg.eigh(np.cov(soil.features.T))
    mean, whitening = soil.features.mean(axis=0), axes / np.sqrt(variances.clip(1e-6 * variances.max()))

    def directions(features: Features) -> np.ndarray:
        whitened = (features - mean) @ whitening
        return np.asarray(whitened / np.linalg.norm(whitened, axis=1, keepdims=True).clip(1e-12))

    order = np.argsort(root.bag, kind="stable")
    candidates, bags = directions(root.features[order]), root.bag[order]
    soil_bags = np.unique(soil.bag, return_inverse=True)[1]
    background = np.average(directions(soil.features), axis=0, weights=1 / np.bincount(soil_bags)[soil_bags])

    firsts = np.unique(bags, return_index=True)[1]
    starts = rng.permutation(candidates)[:STARTS]
    target = max(starts, key=lambda start: np.maximum.reduceat(candidates @ start, firsts).mean() - background @ start)
    for _ in range(MOST_STEPS):
        moved = candidates[best_in_each_bag(candidates @ target, bags)].mean(axis=0) - background
        previous, target = target, moved / np.linalg.norm(moved)
        if np.allclose(previous, target):
            break
    return lambda features: SCORE_RANGE * directions(features) @ target
