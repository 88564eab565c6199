"""The flow graph of a stretch: likely superpixels, entrances near each point, and transitions between frames."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.special import logit

from milcam.settings.tracking import Flow
from milcam.track.arrays import Chosen, Indices, Values
from milcam.track.paths import Graph
from milcam.track.similarity import similarities
from milcam.track.superpixels import Stretch

SUREST = 0.95
MOST_UNMET = 0.1  # of a thin object, in pieces that no point has met, before paths may start on any piece


class Points(NamedTuple):
    superpixels: Indices  # under them, in the stretch's numbers
    positions: NDArray[np.float64]


class Nodes:
    """The likely superpixels of a stretch. Those that touch in a frame make a piece."""

    def __init__(self, stretch: Stretch, is_likely: Chosen) -> None:
        self.stretch, self.superpixels = stretch, np.flatnonzero(is_likely)
        self.of = np.where(is_likely, is_likely.cumsum() - 1, -1)  # each superpixel's node
        self.frame = stretch.frame[self.superpixels]
        self.piece = self.joined_by(stretch.borders)

    def __len__(self) -> int:
        return len(self.superpixels)

    def among(self, pairs: Indices) -> Indices:
        nodes = self.of[pairs[:, :2]]
        return np.asarray(nodes[(nodes >= 0).all(axis=1)])

    def joined_by(self, pairs: Indices) -> Indices:
        firsts, seconds = self.among(pairs).T
        links = sparse.coo_array((np.ones(len(firsts), bool), (firsts, seconds)), (len(self), len(self)))
        return np.asarray(connected_components(links, directed=False)[1])

    def near(self, positions: NDArray[Any], frames: Indices, radius: float) -> NDArray[Any]:
        """Each position `i` with each node `j` of its frame, at distance `v`."""
        # Frames lie 2 apart on a third axis, so one search finds every frame's neighbours and never mixes frames.
        own = KDTree(np.column_stack([self.stretch.centre[self.superpixels], 2.0 * self.frame]))
        asked = KDTree(np.column_stack([positions, 2.0 * frames]))
        return np.asarray(asked.sparse_distance_matrix(own, radius, output_type="ndarray"))


def cost(chances: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(-logit(chances.clip(1 - SUREST, SUREST)), np.float64)


def build_graph(nodes: Nodes, chances: Values, embedded: Values, points: Points, settings: Flow, thin: bool) -> Graph:
    """Forward in time."""
    stretch, members = nodes.stretch, nodes.superpixels
    near = nodes.near(points.positions, stretch.frame[points.superpixels], settings.entrance_radius)
    if settings.whole_pieces and len(nodes):
        met = _met(nodes, points, settings.transition_radius)
        if not (thin and _is_scattered(nodes, met[met >= 0])):
            near = near[(met[near["i"]] >= 0) & (nodes.piece[met[near["i"]]] == nodes.piece[near["j"]])]
    likeness, pointed = np.full(len(nodes), -1.0), nodes.of[points.superpixels]
    np.maximum.at(likeness, near["j"], similarities(embedded, points.superpixels[near["i"]], members[near["j"]]))
    likeness[pointed[pointed >= 0]] = 1
    entrances = np.flatnonzero(likeness >= 0)

    close = nodes.near(stretch.centre[members], nodes.frame + 1, settings.transition_radius)
    pairs = np.concatenate([nodes.among(stretch.overlaps), np.column_stack([close["i"], close["j"]])])
    tails, heads = np.divmod(np.unique(pairs[:, 0] * len(nodes) + pairs[:, 1]), max(1, len(nodes)))
    moves = cost(similarities(embedded, members[tails], members[heads]))
    return Graph(cost(chances[members]), entrances, cost(likeness[entrances]), tails, heads, moves)


def _met(nodes: Nodes, points: Points, reach: float) -> Indices:
    """The node under each point, else the nearest within reach, else -1."""
    near = nodes.near(points.positions, nodes.stretch.frame[points.superpixels], reach)
    near = near[near["v"].argsort()]
    nearest, (found, firsts) = np.full(len(points.positions), -1), np.unique(near["i"], return_index=True)
    nearest[found] = near["j"][firsts]
    return np.where((under := nodes.of[points.superpixels]) >= 0, under, nearest)


def _is_scattered(nodes: Nodes, met: Indices) -> bool:
    """Roots come in many pieces. The share of points alone on theirs is the share that none has met (Good 1953)."""
    things = nodes.joined_by(np.concatenate([nodes.stretch.borders, nodes.stretch.overlaps]))
    return bool((np.sum(np.bincount(things[met]) == 1) + 1) / (len(met) + 1) > MOST_UNMET)
