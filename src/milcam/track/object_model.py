"""The chance that a superpixel is object, from bagged trees that see only positive and unlabelled examples."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from sklearn.tree import DecisionTreeClassifier

from milcam.parallel import progress, threaded
from milcam.settings.tracking import ObjectModel
from milcam.track.arrays import Indices, Stored, Values, some_of
from milcam.track.smoothing import bearable_strength, smoothed_through
from milcam.track.superpixels import AREA, Superpixels

TYPICAL_PERCENTILE = 40  # of the positives' votes; under the median, since people point at an object's plainest part
POOL = 30_000  # the most examples of a class, from which each tree draws its own
REFIT = {"most_positives": 2000, "unlabelled_ratio": 2.3}
REFIT_TREES = 0.3  # of the first round's: with so many examples, the trees differ less
NEAR_SHARE, NEAR_CHANCE = 0.7, 0.25  # of a refit's background, this share has at least this share of the limit's chance


@dataclass(frozen=True)
class Bagging:
    superpixels: Superpixels
    features: Stored
    settings: ObjectModel
    threads: int

    def from_positives(self, positives: Indices, rng: Generator) -> Values:
        is_unlabelled = np.ones(len(self.superpixels), bool)
        is_unlabelled[positives] = False
        settings = self.settings
        votes = self.votes(rng.permutation(positives)[:POOL], some_of(is_unlabelled, POOL, rng), settings, rng)
        if settings.smoothing:
            strength = bearable_strength(votes, self.superpixels, self.features, positives, settings)
            votes = smoothed_through(votes, self.superpixels, self.features, strength)
        if settings.calibrate:
            # Unlabelled examples hold object too, so votes are too low by a constant factor (Elkan and Noto 2008).
            votes /= max(float(np.percentile(votes[positives], TYPICAL_PERCENTILE)), 1e-6)
        return votes.clip(0, 1)

    def from_sure_parts(self, positives: Indices, chances: Values, limit: float, rng: Generator) -> Values:
        """Background is what has a chance under `limit`. The trees are not shown what lies between."""
        far = some_of(chances < limit, round((1 - NEAR_SHARE) * POOL), rng)
        near = some_of((chances < limit) & (chances > NEAR_CHANCE * limit), POOL - len(far), rng)
        near = np.resize(near, round(len(far) * NEAR_SHARE / (1 - NEAR_SHARE))) if len(near) else near
        settings = self.settings.but(**REFIT, trees=max(1, round(REFIT_TREES * self.settings.trees)))
        votes = self.votes(rng.permutation(positives)[:POOL], np.append(far, near), settings, rng)
        return smoothed_through(votes, self.superpixels, self.features, 1) if settings.smoothing else votes

    def votes(self, positives: Indices, others: Indices, settings: ObjectModel, rng: Generator) -> Values:
        """Where the trees see different positives, each positive is judged by those that did not see it."""
        if not len(others):
            return np.ones(len(self.superpixels), np.float32)
        numbers, count = np.append(positives, others), len(positives)
        examples = self._inputs(self.features.rows(numbers), self.superpixels.table.rows(numbers))
        shown = max(1, min(round(settings.positive_share * count), settings.most_positives or count))

        def grown(own: Generator) -> tuple[Indices, Any]:
            seen = own.choice(count, shown, replace=False)
            rows = np.append(seen, count + own.choice(len(others), round(shown * settings.unlabelled_ratio)))
            tree = DecisionTreeClassifier(
                splitter=settings.splits, max_features=settings.feature_share, random_state=int(own.integers(2**31))
            )
            return seen, tree.fit(examples[rows], rows < count).tree_

        trees = list(progress(threaded(grown, rng.spawn(settings.trees), self.threads), "Trees", settings.trees))
        votes = np.empty(len(self.superpixels), np.float32)
        for rows in map(self.superpixels.rows_of, self.superpixels.spans("Voting")):
            inputs = self._inputs(self.features[rows], self.superpixels.table[rows])
            parts = np.array_split(inputs, len(inputs) // 8192 + 1)  # that stay in the processor's cache
            votes[rows] = np.concatenate(list(threaded(partial(_mean_vote, trees), parts, self.threads)))
        if shown < count:
            total, voters = np.zeros(count), np.zeros(count)
            for seen, tree in trees:
                unseen = np.delete(np.arange(count), seen)
                total[unseen] += _vote(tree, examples[unseen])
                voters[unseen] += 1
            votes[positives] = np.where(voters, total / voters.clip(1), votes[positives])
        return votes

    def _inputs(self, features: Values, table: Values) -> Values:
        return np.hstack([features, table[:, :AREA]]) if self.settings.colour_and_place else features


def _vote(tree: Any, inputs: Values) -> Values:
    return np.asarray(tree.value[:, 0, 1].take(tree.apply(inputs)))


def _mean_vote(trees: list[tuple[Indices, Any]], inputs: Values) -> Values:
    return np.asarray(sum(_vote(tree, inputs) for _, tree in trees) / len(trees))
