"""The chance that a superpixel is object, from bagged trees that see only positive and unlabelled examples."""

import numpy as np
from numpy.random import Generator
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

from milcam.parallel import threaded
from milcam.settings.tracking import ObjectModel
from milcam.track.arrays import Indices, Values
from milcam.track.superpixels import Superpixels

COLOUR_WEIGHT = 1.5  # beside the network's features, in telling whether two neighbours are alike
FALLOFF_PERCENTILE = 60  # of the neighbours' differences: most neighbours lie within one thing
SMOOTHING_STEPS = 50
TYPICAL_PERCENTILE = 40  # of the positives' votes; under the median, since people point at an object's plainest part


def object_chances(
    superpixels: Superpixels,
    features: Values,
    positives: Indices,
    settings: ObjectModel,
    rng: Generator,
    threads: int,
) -> Values:
    columns = [superpixels.colour, superpixels.centre, superpixels.frame] if settings.colour_and_place else []
    votes = bagged_votes(np.column_stack([features, *columns]).astype(np.float32), positives, settings, rng, threads)
    if settings.smoothing:
        votes = _smoothed_in_measure(votes, superpixels, features, positives, settings)
    if settings.calibrate:
        # Unlabelled examples hold object too, so votes are too low by a constant factor (Elkan and Noto 2008).
        votes = votes / max(float(np.percentile(votes[positives], TYPICAL_PERCENTILE)), 1e-6)
    return np.asarray(votes.clip(0, 1), np.float32)


def bagged_votes(inputs: Values, positives: Indices, settings: ObjectModel, rng: Generator, threads: int) -> Values:
    """Each tree takes random unlabelled superpixels for background.

    Where the trees see different positives, each positive is judged by those that did not see it.
    """
    unlabelled = np.setdiff1d(np.arange(len(inputs)), positives)
    if not len(unlabelled):
        return np.ones(len(inputs), np.float32)
    shown = max(1, min(round(settings.positive_share * len(positives)), settings.most_positives or len(positives)))

    def one_tree(own: Generator) -> tuple[Indices, Values]:
        seen = own.choice(positives, shown, replace=False)
        rows = np.concatenate([seen, own.choice(unlabelled, round(shown * settings.unlabelled_ratio))])
        tree = DecisionTreeClassifier(
            splitter=settings.splits, max_features=settings.feature_share, random_state=int(own.integers(2**31))
        ).fit(inputs[rows], np.arange(len(rows)) < shown)
        return seen, tree.tree_.value[tree.apply(inputs, check_input=False), 0, 1]

    total, voters = np.zeros(len(inputs)), np.full(len(inputs), settings.trees)
    for seen, votes in threaded(one_tree, rng.spawn(settings.trees), threads):
        if shown < len(positives):
            votes[seen] = 0
            voters[seen] -= 1
        total += votes
    return np.asarray(total / voters.clip(1), np.float32)


def affinities(superpixels: Superpixels, features: Values) -> sparse.csr_array:
    """Strong between superpixels that touch, in space or in time, and look alike."""
    looks = np.column_stack([_unit_variance(features), COLOUR_WEIGHT * _unit_variance(superpixels.colour[:, :3])])
    total = sparse.csr_array((len(looks), len(looks)), dtype=np.float32)
    for firsts, seconds, shared in (pairs.T for pairs in (superpixels.borders, superpixels.overlaps) if len(pairs)):
        squares = np.zeros(len(firsts), np.float32)
        for column in np.ascontiguousarray(looks.T):
            squares += (column[firsts] - column[seconds]) ** 2
        weights = shared / shared.mean() * np.exp(-squares / (np.percentile(squares, FALLOFF_PERCENTILE) + 1e-9))
        total += sparse.csr_array((weights, (firsts, seconds)), total.shape, dtype=np.float32)
    return total + total.T


def smoothed(votes: Values, weights: sparse.csr_array) -> Values:
    """Minimises the squared change plus the weighted squared differences between neighbours, by Jacobi steps."""
    result, total = votes, 1 + weights.sum(axis=1)
    for _ in range(SMOOTHING_STEPS):
        result = (votes + weights @ result) / total
    return result


def _smoothed_in_measure(
    votes: Values, superpixels: Superpixels, features: Values, positives: Indices, settings: ObjectModel
) -> Values:
    """The strongest smoothing under which the positives still stand out. A thin object bears less than a bulky one."""

    def contrast(values: Values) -> float:
        return float(np.median(values[positives]) / (np.average(values, weights=superpixels.area) + 1e-9))

    weights = affinities(superpixels, features)
    weakest, *stronger = sorted(settings.smoothing)
    best = smoothed(votes, weights * weakest)
    least = settings.kept_contrast * contrast(best)
    for strength in stronger:
        if contrast(candidate := smoothed(votes, weights * strength)) < least:
            break
        best = candidate
    return best


def _unit_variance(values: Values) -> Values:
    return np.asarray(values / (np.sqrt(values.var(axis=0).sum()) + 1e-9), np.float32)
