"""MIForests (Leistner et al. 2010): a forest whose trees redraw the root bags' labels, at a falling temperature."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.special import expit, logit
from sklearn.tree import DecisionTreeClassifier

from milcam.compare.superpixels import Features, at_most, best_in_each_bag
from milcam.stages.bags import Instances

TREES, FEATURES_PER_SPLIT, LEAST_LEAF = 100, 4, 10
TEMPERATURES = np.exp(-0.5 * np.arange(5))
MOST_INSTANCES = 8000


def fit(instances: Instances, rng: Generator) -> Callable[[Features], np.ndarray]:
    features, bags, in_root_bag, *_ = at_most(instances, MOST_INSTANCES, rng)
    forest, votes = _grow(features, in_root_bag.astype(float), rng)
    for temperature in TEMPERATURES:
        chances = in_root_bag * expit(2 * (2 * votes - 1) / temperature)
        witnesses = best_in_each_bag(votes, bags)
        chances[witnesses] = in_root_bag[witnesses]
        forest, votes = _grow(features, chances, rng)

    def score(unseen: Features) -> np.ndarray:
        return np.asarray(4 * logit(np.mean([_root_chance(tree, unseen) for tree in forest], axis=0).clip(1e-3, 0.999)))

    return score


def _grow(features: Features, chances: np.ndarray, rng: Generator) -> tuple[list[DecisionTreeClassifier], np.ndarray]:
    """The trees, and each instance's vote from those that did not see it, since the others would echo its label."""
    forest, votes, voters = [], np.zeros(len(features)), np.zeros(len(features))
    for _ in range(TREES):
        seen = np.bincount(rng.integers(len(features), size=len(features)), minlength=len(features))
        tree = DecisionTreeClassifier(
            max_features=min(FEATURES_PER_SPLIT, features.shape[1]),
            min_samples_leaf=LEAST_LEAF,
            random_state=int(rng.integers(2**31)),
        )
        forest.append(tree.fit(features, rng.random(len(features)) < chances, sample_weight=seen))
        votes += (seen == 0) * _root_chance(tree, features)
        voters += seen == 0
    return forest, votes / voters.clip(1)


def _root_chance(tree: DecisionTreeClassifier, features: Features) -> np.ndarray:
    return np.asarray(tree.predict_proba(features) @ tree.classes_.astype(float))
