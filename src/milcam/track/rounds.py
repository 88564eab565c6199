"""One round of tracking, and the rounds that refit on what the last one found."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import default_rng

from milcam.parallel import threaded
from milcam.settings.tracking import Tracking
from milcam.track.arrays import Chosen, Places, Values
from milcam.track.graph import build_graph
from milcam.track.object_model import object_chances
from milcam.track.paths import shortest_paths
from milcam.track.similarity import embed
from milcam.track.superpixels import Superpixels

LEAST_KEPT = 0.5  # a refit that loses more of the area that it was taught has collapsed, and the last round stands


@dataclass(frozen=True)
class Tracker:
    superpixels: Superpixels
    features: Values
    places: Places
    settings: Tracking
    seed: int
    threads: int

    @classmethod
    def load(cls, files: Any, settings: Tracking, seed: int, threads: int) -> "Tracker":
        superpixels = Superpixels.load(files.labels, files.superpixels)
        return cls(superpixels, np.load(files.features), np.load(files.points), settings, seed, threads)

    def chances(self, tracked: Chosen | None = None, round_index: int = 0) -> Values:
        pointed = self.superpixels.under(self.places)
        positives = np.unique(pointed) if tracked is None else np.union1d(pointed, np.flatnonzero(tracked))
        rng, settings = default_rng([self.seed, round_index, 0]), self.settings.object_model
        return object_chances(self.superpixels, self.features, positives, settings, rng, self.threads)

    def embedded(self, chances: Values, round_index: int = 0) -> Values:
        pointed, rng = self.superpixels.under(self.places), default_rng([self.seed, round_index, 1])
        return embed(self.features, chances, pointed, self.settings.similarity, rng)

    def tracked(self, chances: Values, embedded: Values) -> Chosen:
        """The union of the paths forward and backward in time."""
        nodes, graph = build_graph(self.superpixels, chances, embedded, self.places, self.settings.graph)
        chosen = np.zeros(len(chances), bool)
        for on_path, _ in threaded(shortest_paths, (graph, graph.backward()), self.threads):
            chosen[nodes[on_path]] = True
        return chosen

    def refitted(self, chances: Values, tracked: Chosen) -> tuple[Values, Chosen, int]:
        """Take the paths as positives and track again, until they stop growing. Return also the rounds kept."""
        settings, area = self.settings.rounds, self.superpixels.area
        for done in range(1, settings.most):
            new_chances = self.chances(tracked, done)
            found = self.tracked(new_chances, self.embedded(new_chances, done))
            if area[found & tracked].sum() < LEAST_KEPT * area[tracked].sum():
                return chances, tracked, done
            growth = area[found].sum() / max(1, area[tracked].sum()) - 1
            chances, tracked = new_chances, found
            if growth <= settings.least_growth:
                return chances, tracked, done + 1
        return chances, tracked, settings.most
