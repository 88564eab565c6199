"""How alike two superpixels are, in the space that local Fisher discriminant analysis finds (Sugiyama 2006)."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.spatial.distance import cdist, pdist

from milcam.settings.tracking import Similarity
from milcam.track.arrays import Indices, Stored, Values, some_of

MOST_EXAMPLES = 1000  # of each class: the analysis weighs every pair
RIDGE = 1e-3


def embedding(features: Stored, chances: Values, pointed: Indices, settings: Similarity, rng: Generator) -> Values:
    """Multiplies features into a space where two typical parts of the object have a similarity of `typical`."""
    is_sure = chances > settings.sure_chance
    is_sure[pointed] = True
    sure = some_of(is_sure, MOST_EXAMPLES, rng)
    examples = features.rows(np.append(sure, some_of(~is_sure, len(sure), rng))).astype(np.float64)
    directions = lfda(examples, np.arange(len(examples)) < len(sure), settings.neighbours, settings.dimensions)
    squares = pdist((examples[: len(sure)] if len(sure) > 1 else examples) @ directions, "sqeuclidean")
    usual = float(np.median(squares)) if len(squares) else 0.0
    return np.asarray(directions * np.sqrt(-np.log(settings.typical) / (usual + 1e-12)), np.float32)


def similarities(embedded: Values, firsts: Indices, seconds: Indices) -> Values:
    return np.asarray(np.exp(-((embedded[firsts] - embedded[seconds]) ** 2).sum(axis=1)))


def lfda(examples: NDArray[Any], classes: NDArray[Any], neighbours: int, dimensions: int) -> NDArray[np.float64]:
    """Directions, as columns, that part the classes and keep the near neighbours within each together."""
    count = len(examples)
    within, between = np.zeros((count, count)), np.full((count, count), 1 / count)
    for label in np.unique(classes):
        members = np.flatnonzero(classes == label)
        distances = cdist(examples[members], examples[members])
        reach = np.sort(distances, axis=1)[:, min(neighbours, len(members) - 1)]
        affinity = np.exp(-(distances**2) / (np.outer(reach, reach) + 1e-12))
        within[np.ix_(members, members)] = affinity / len(members)
        between[np.ix_(members, members)] = affinity * (1 / count - 1 / len(members))
    spread, tight = (examples.T @ (np.diag(pairs.sum(axis=1)) - pairs) @ examples for pairs in (between, within))
    ridge = (RIDGE * np.trace(tight) / len(tight) + 1e-9) * np.eye(len(tight))
    values, vectors = eigh(spread, tight + ridge)
    return np.asarray((vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :dimensions])
