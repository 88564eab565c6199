"""The flow graph: likely superpixels, the entrances near each point, and the transitions between frames."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.special import logit

from milcam.settings.tracking import Flow
from milcam.track.arrays import Indices, Places, Values
from milcam.track.paths import Graph
from milcam.track.similarity import similarities
from milcam.track.superpixels import Superpixels

SUREST = 0.95


def cost(chances: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(-logit(chances.clip(1 - SUREST, SUREST)), np.float64)


def build_graph(
    superpixels: Superpixels, chances: Values, embedded: Values, places: Places, settings: Flow
) -> tuple[Indices, Graph]:
    """Return the superpixel of each node, and the graph, forward in time."""
    nodes = np.flatnonzero(chances >= settings.least_chance).astype(np.int32)
    # Frames lie 2 apart on a third axis, so one search finds every frame's neighbours and never mixes frames.
    located = np.column_stack([superpixels.centre[nodes], 2.0 * superpixels.frame[nodes]])
    tree = KDTree(located)

    def near(positions: NDArray[Any], radius: float) -> tuple[Indices, Indices]:
        pairs = KDTree(positions).sparse_distance_matrix(tree, radius, output_type="ndarray")
        return pairs["i"], pairs["j"]

    pointed = superpixels.under(places)
    points, entered = near(
        np.column_stack([superpixels.position_of(places), 2 * places[:, 0]]), settings.entrance_radius
    )
    node_of = np.full(len(superpixels), -1)
    node_of[nodes] = np.arange(len(nodes))
    likeness = np.full(len(nodes), -1.0)
    np.maximum.at(likeness, entered, similarities(embedded, pointed[points], nodes[entered]))
    likeness[node_of[pointed][node_of[pointed] >= 0]] = 1
    entrances = np.flatnonzero(likeness >= 0)

    overlapping = node_of[superpixels.overlaps[:, :2]]
    close = np.column_stack(near(located + np.array([0, 0, 2]), settings.transition_radius))
    pairs = np.concatenate([overlapping[(overlapping >= 0).all(axis=1)], close])
    tails, heads = np.divmod(np.unique(pairs[:, 0] * len(nodes) + pairs[:, 1]), max(1, len(nodes)))
    moves = cost(similarities(embedded, nodes[tails], nodes[heads]))
    return nodes, Graph(cost(chances[nodes]), entrances, cost(likeness[entrances]), tails, heads, moves)
