"""From score maps to masks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, logit

from milcam.io.images import Mask, Scores
from milcam.masks.otsu import otsu

SIDES = ((-1, 0), (0, -1), (0, 1), (1, 0))
ONWARD = ((0, 1), (1, -1), (1, 0), (1, 1))


def cut_attention(maps: Sequence[Scores], settings: Mapping[str, Any], root_width: float) -> list[Mask]:
    """Cut the maps of one bag at one threshold."""
    chances = [expit(logits) for logits in maps]
    threshold = max(otsu(*chances), settings["least_threshold"])
    return [
        without_weak_pieces(chance >= threshold, logits, root_width, settings["least_evidence"])
        for chance, logits in zip(chances, maps, strict=True)
    ]


def cut_unet(logits: Scores, settings: Mapping[str, Any], root_width: float) -> Mask:
    """The labels that the U-Net gives itself between rounds."""
    return without_weak_pieces(logits >= logit(settings["threshold"]), logits, root_width, settings["least_evidence"])


def without_weak_pieces(
    mask: Mask, logits: Scores, root_width: float, least_evidence: float, even: float = 0.0
) -> Mask:
    """Keep the connected pieces whose log-odds above `even` add up to enough, counted in squares one root width across.

    A root is long and sure of itself, and a false alarm is seldom both.
    """
    if not least_evidence or not mask.any():
        return mask
    places = np.flatnonzero(mask)
    members, is_edge = _pieces(mask, places)
    own_widths = 2 * np.bincount(members) / np.bincount(members, is_edge).clip(1)
    # A thick piece must be longer in proportion, or any bright patch of soil would pass.
    widths = np.maximum(root_width, own_widths - root_width / 2)
    evidence = np.bincount(members, np.maximum(logits.ravel()[places] - even, 0)) / widths**2
    kept = np.zeros(mask.shape, bool)
    kept.ravel()[places] = evidence[members] >= least_evidence
    return kept


def _pieces(mask: Mask, places: NDArray[np.intp]) -> tuple[NDArray[np.int32], Mask]:
    """Each root pixel's piece, and whether it lies on the edge. A numbered copy of a huge scan would not fit."""
    (height, width), flat = mask.shape, mask.ravel()
    rows, columns = np.divmod(places, width)

    def is_root(down: int, right: int, outside: bool) -> Mask:
        is_inside = (rows + down >= 0) & (rows + down < height) & (columns + right >= 0) & (columns + right < width)
        return np.where(is_inside, flat.take(places + down * width + right, mode="clip"), outside)

    links = [(np.flatnonzero(is_root(down, right, False)), down * width + right) for down, right in ONWARD]
    tails = np.concatenate([linked for linked, _ in links])
    heads = np.searchsorted(places, np.concatenate([places[linked] + step for linked, step in links]))
    graph = coo_array((np.ones(len(tails), bool), (tails, heads)), shape=(len(places),) * 2)
    return connected_components(graph, directed=False)[1], ~np.all([is_root(*side, True) for side in SIDES], axis=0)
