"""The paths through a whole sequence. They are solved a stretch at a time, and handed on in a shared frame."""

from functools import lru_cache

import numpy as np

from milcam.settings.tracking import Flow
from milcam.track.arrays import Chosen, Indices, Stored, Values
from milcam.track.graph import Nodes, Points, build_graph
from milcam.track.paths import Graph, shortest_paths
from milcam.track.superpixels import Superpixels

COVERED = 0.3  # a piece is kept whole if paths cover this share of it: they cannot multiply where the object grows


def on_paths(
    superpixels: Superpixels,
    features: Stored,
    chances: Values,
    embedding: Values,
    points: Points,
    settings: Flow,
    thin: bool,
) -> Chosen:
    """The union of the paths forward and backward in time. `points` are in the whole sequence's numbers."""

    @lru_cache(maxsize=1)
    def graph_of(frames: range) -> tuple[Nodes, Graph]:
        stretch = superpixels.stretch(frames, after=1)
        nodes, inside = (
            Nodes(stretch, chances[stretch.rows] >= settings.least_chance),
            stretch.holds(points.superpixels),
        )
        own = Points(points.superpixels[inside] - stretch.rows.start, points.positions[inside])
        return nodes, build_graph(nodes, chances[stretch.rows], features[stretch.rows] @ embedding, own, settings, thin)

    def solved(nodes: Nodes, graph: Graph, earlier: Chosen) -> Chosen:
        """`earlier` holds what paths took before this stretch, and gains what they take in it."""
        numbers = nodes.stretch.rows.start + nodes.superpixels
        earlier[numbers] |= shortest_paths(graph.entered_at(np.flatnonzero(earlier[numbers])))[0]
        return earlier[numbers]

    forward, backward, tracked = np.zeros((3, len(chances)), bool)
    for frames in superpixels.spans("Paths forward"):
        solved(*graph_of(frames), forward)
    for frames in superpixels.spans("Paths backward", step=-1):
        nodes, graph = graph_of(frames)
        numbers = nodes.stretch.rows.start + nodes.superpixels
        taken = solved(nodes, graph.backward(), backward) | forward[numbers]
        area = nodes.stretch.area[nodes.superpixels]
        tracked[numbers] = _whole(nodes.piece, area, taken) if settings.whole_pieces else taken
    return tracked


def _whole(pieces: Indices, area: Values, taken: Chosen) -> Chosen:
    return np.asarray(np.bincount(pieces, area * taken) >= COVERED * np.bincount(pieces, area))[pieces]
