"""Spreading votes between superpixels that touch, in space or in time, and look alike."""

import numpy as np
from scipy import sparse

from milcam.settings.tracking import ObjectModel
from milcam.track.arrays import Indices, Stored, Values
from milcam.track.superpixels import FRAME, FRAMES_AT_ONCE, Stretch, Superpixels

COLOUR_WEIGHT = 1.5  # beside the network's features, in telling whether two neighbours are alike
FALLOFF_PERCENTILE = 60  # of the neighbours' differences: most neighbours lie within one thing
STEPS = 50
MARGIN = 12  # frames; so many steps hardly carry a vote further


def smoothed_through(votes: Values, superpixels: Superpixels, features: Stored, strength: float) -> Values:
    result = np.empty_like(votes)
    for frames in superpixels.spans("Smoothing votes"):
        stretch = superpixels.stretch(frames, MARGIN, MARGIN)
        wide = smoothed(votes[stretch.rows], affinities(stretch, features[stretch.rows]) * strength)
        result[superpixels.rows_of(frames)] = wide[(frames.start <= stretch.frame) & (stretch.frame < frames.stop)]
    return result


def bearable_strength(
    votes: Values, superpixels: Superpixels, features: Stored, positives: Indices, settings: ObjectModel
) -> float:
    """The strongest smoothing under which the positives still stand out. A small object bears less than a large one."""
    middle = int(superpixels.table[positives[len(positives) // 2], FRAME])
    stretch = superpixels.stretch(range(middle, middle + 1), FRAMES_AT_ONCE // 2, FRAMES_AT_ONCE // 2)
    weights = affinities(stretch, features[stretch.rows])
    own = positives[stretch.holds(positives)] - stretch.rows.start

    def contrast(strength: float) -> float:
        values = smoothed(votes[stretch.rows], weights * strength)
        return float(np.median(values[own]) / (np.average(values, weights=stretch.area) + 1e-9))

    best, *stronger = sorted(settings.smoothing)
    least = settings.kept_contrast * contrast(best)
    for strength in stronger:
        if contrast(strength) < least:
            break
        best = strength
    return best


def affinities(stretch: Stretch, features: Values) -> sparse.csr_array:
    looks = np.column_stack([_unit_variance(features), COLOUR_WEIGHT * _unit_variance(stretch.colour[:, :3])])
    total = sparse.csr_array((len(looks), len(looks)), dtype=np.float32)
    for pairs in (pairs for pairs in (stretch.borders, stretch.overlaps) if len(pairs)):
        parts = (looks[part[:, 0]] - looks[part[:, 1]] for part in np.array_split(pairs, len(pairs) // 4096 + 1))
        squares = np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts])
        firsts, seconds, shared = pairs.T
        weights = shared / shared.mean() * np.exp(-squares / (np.percentile(squares, FALLOFF_PERCENTILE) + 1e-9))
        total += sparse.csr_array((weights, (firsts, seconds)), total.shape, dtype=np.float32)
    return total + total.T


def smoothed(votes: Values, weights: sparse.csr_array) -> Values:
    """Minimises the squared change plus the weighted squared differences between neighbours, by Jacobi steps."""
    result, total = votes, 1 + weights.sum(axis=1)
    for _ in range(STEPS):
        result = (votes + weights @ result) / total
    return result


def _unit_variance(values: Values) -> Values:
    return np.asarray(values / (np.sqrt(values.var(axis=0).sum()) + 1e-9), np.float32)
