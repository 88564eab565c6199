"""One round of tracking, and the rounds that refit on what the last one found."""

import math
from typing import Any

import numpy as np
from numpy.random import default_rng

from milcam.settings.tracking import Tracking
from milcam.track.arrays import Chosen, Places, Stored, Values
from milcam.track.following import on_paths
from milcam.track.graph import Points
from milcam.track.object_model import Bagging
from milcam.track.similarity import embedding
from milcam.track.superpixels import Superpixels
from milcam.track.thin import few, thin_filter, typical_shape
from milcam.track.tracks import Tracks

LEAST_KEPT = 0.5  # a refit that loses more of the area that it was taught has collapsed, and the last round stands
# Patches blur an outline, so the narrower the object, the surer its inside must be.
SURE, BLUR, SUREST = 0.45, 0.8, 0.85
BACKGROUND = 1 / 3  # of that chance
UNLIKELY = 0.05  # a run of frames with no point that the user skips less often than this
THIN_GAIN = 1.3  # a superpixel's mean score falls short of the crest that runs through it


def pointed_frames(places: Places, frame_count: int) -> range:
    """From the first point to the last, and as many frames more as this user might have skipped in a row."""
    frames = np.unique(places[:, 0]).astype(int)
    span = frames[-1] - frames[0] + 1
    skipped = (span - len(frames) + 1) / (span + 2)  # Laplace's rule of succession
    margin = int(math.log(UNLIKELY) / math.log(skipped))
    return range(max(0, frames[0] - margin), min(frame_count, frames[-1] + 1 + margin))


class Tracker:
    def __init__(self, files: Any, settings: Tracking, seed: int, threads: int) -> None:
        self.superpixels, self.features, self.maps = Superpixels(files), Stored(files.features), Stored(files.maps)
        self.places, self.settings, self.seed = np.load(files.points), settings, seed
        self.points = Points(self.superpixels.under(self.places), self.superpixels.position_of(self.places))
        self.trees = Bagging(self.superpixels, self.features, settings.object_model, threads)

    def tracks(self) -> Tracks:
        weights = thin_filter(self.maps, self.places, self.settings.object_model.thin_width)
        if is_thin := len(weights) > 0:
            every = map(self.superpixels.rows_of, self.superpixels.spans("Scoring"))
            scores = np.concatenate([self.features[rows, : len(weights)] @ weights for rows in every])
            chances = (THIN_GAIN * scores).clip(0, 1)
            chances[self.points.superpixels] = 1  # even where the object fills little of its superpixel
        else:
            chances = self.trees.from_positives(np.unique(self.points.superpixels), default_rng([self.seed, 0, 0]))
        likely = chances >= self.settings.graph.least_chance
        tracked = self.tracked(chances := self.doubted(chances), 0, is_thin)
        last = (chances, tracked, 1) if is_thin else self.refitted(chances, tracked)
        return Tracks(likely, tracked, *last, weights)

    def doubted(self, chances: Values) -> Values:
        """Where the points stop, so does the object, unless it is plainly still there."""
        rows = self.superpixels.rows_of(pointed_frames(self.places, len(self.superpixels.labels)))
        chances[: rows.start] *= self.settings.graph.run_on
        chances[rows.stop :] *= self.settings.graph.run_on
        return chances

    def tracked(self, chances: Values, round_index: int, thin: bool = False) -> Chosen:
        rng = default_rng([self.seed, round_index, 1])
        space = embedding(self.features, chances, self.points.superpixels, self.settings.similarity, rng)
        return on_paths(self.superpixels, self.features, chances, space, self.points, self.settings.graph, thin)

    def refitted(self, chances: Values, tracked: Chosen) -> tuple[Values, Chosen, int]:
        """Learn from the paths and track again, until they stop growing. Return also the rounds kept."""
        settings, area = self.settings.rounds, self.superpixels.area_of
        for done in range(1, settings.most):
            new_chances = self.doubted(self.relearned(chances, tracked, done))
            found = self.tracked(new_chances, done)
            if area(found & tracked) < LEAST_KEPT * area(tracked):
                return chances, tracked, done
            if not settings.sure_parts:
                found = found | tracked  # the paper's positives only ever gain
            growth = area(found) / max(1, area(tracked)) - 1
            chances, tracked = new_chances, found
            if growth <= settings.least_growth:
                return chances, tracked, done + 1
        return chances, tracked, settings.most

    def relearned(self, chances: Values, tracked: Chosen, round_index: int) -> Values:
        rng, pointed = default_rng([self.seed, round_index, 0]), self.points.superpixels
        if not self.settings.rounds.sure_parts:
            return self.trees.from_positives(np.union1d(pointed, np.flatnonzero(tracked)), rng)
        places, labels = few(self.places), self.superpixels.labels
        patch = math.sqrt(math.prod(labels.shape[1:]) / math.prod(self.maps.shape[1:3]))
        shape = typical_shape([tracked[labels[int(frame)]] for frame in places[:, 0]], places, patch)
        sure = min(SUREST, SURE + BLUR / max(shape.width, 1))
        positives = np.union1d(pointed, np.flatnonzero(tracked & (chances > sure)))
        return self.trees.from_sure_parts(positives, chances, BACKGROUND * sure, rng)
