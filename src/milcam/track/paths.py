"""The disjoint K shortest paths, for the K of least total cost. That is a min-cost flow whose value is free."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

COST_STEPS = 1000  # the solver takes whole numbers


class Graph(NamedTuple):
    """A path starts at an entrance, pays for each node and transition that it takes, and may end anywhere."""

    node_costs: NDArray[np.float64]
    entrances: NDArray[Any]
    entrance_costs: NDArray[np.float64]
    tails: NDArray[Any]
    heads: NDArray[Any]
    transition_costs: NDArray[np.float64]

    def backward(self) -> "Graph":
        return self._replace(tails=self.heads, heads=self.tails)

    def entered_at(self, nodes: NDArray[Any]) -> "Graph":
        """With free entrances for paths that are already under way."""
        costs = np.append(self.entrance_costs, np.zeros(len(nodes)))
        return self._replace(entrances=np.append(self.entrances, nodes), entrance_costs=costs)


def shortest_paths(graph: Graph) -> tuple[NDArray[np.bool_], float]:
    """Return which nodes lie on a path, and the paths' total cost."""
    count, most_paths = len(graph.node_costs), len(graph.entrances)
    # Each node is an arc from its way in to its way out, so that only one path can take it.
    ways_in, source, sink = np.arange(count), 2 * count, 2 * count + 1
    solver = SimpleMinCostFlow()

    def add_arcs(tails: Any, heads: Any, costs: Any, capacity: int = 1) -> Any:
        columns = np.broadcast_arrays(tails, heads, capacity, np.rint(costs * COST_STEPS))
        return solver.add_arcs_with_capacity_and_unit_cost(*(column.astype(np.int64) for column in columns))

    through = add_arcs(ways_in, ways_in + count, graph.node_costs)
    add_arcs(source, graph.entrances, graph.entrance_costs)
    add_arcs(graph.tails + count, graph.heads, graph.transition_costs)
    add_arcs(ways_in + count, sink, 0)
    add_arcs([source], sink, 0, most_paths)  # takes the paths that would not pay
    solver.set_node_supply(source, most_paths)
    solver.set_node_supply(sink, -most_paths)
    if (status := solver.solve()) != solver.OPTIMAL:
        raise RuntimeError(f"The min-cost flow ended with {status}.")
    return solver.flows(through) > 0, solver.optimal_cost() / COST_STEPS
