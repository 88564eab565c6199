"""Every stretch of root that any visit to a window showed, and the visits that showed it."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from milcam.io.images import Mask
from milcam.traits.forks import Line
from milcam.turnover.lines import Runs, Values, chains, evenly_spaced, whole_roots
from milcam.turnover.matching import Points, compared, tolerances, typical_distance

STILL_SEEN = 0.3  # of a root's length
DRIFT = 5.0  # how far a root may lie from its last place, in typical distances


@dataclass
class Atlas:
    """Points about two pixels apart, in order along each root. The arrays are visits x points."""

    runs: Runs
    lengths: Values  # of each point's step
    places: Values  # x and y in the window's frame, as last seen, or else as first seen
    diameters: Values  # likewise
    seen: Mask
    tolerance: Values  # how far the root may lie from that place


def build_atlas(tracings: Sequence[Sequence[Line]], residual: float) -> Atlas:
    """`tracings` are the visits' centre lines in the window's frame, and `residual` is the alignment's."""
    visits = [_sampled(whole_roots(lines)) for lines in tracings]
    drift = DRIFT * typical_distance(visits, residual / 2)
    known, is_recent = _sampled([]), np.zeros(0, bool)
    numbers, states = np.zeros(0, np.intp), []  # points change order as roots join, but keep their numbers
    for visit in visits:
        seen, steps, is_new = compared(known, is_recent, visit, drift)
        added, is_there = visit.runs.split(is_new).line, known.runs.share(seen, is_recent) > STILL_SEEN
        seen, is_there, is_recent = (
            np.append(flags, np.ones(len(added), bool))
            for flags in (seen, is_there, np.where(is_there, seen, is_recent))
        )
        steps, numbers = np.vstack([steps, visit.steps[is_new]]), np.append(numbers, len(known) + np.arange(len(added)))
        states.append(np.column_stack([steps[:, :3], seen]).astype(np.float32)[np.argsort(numbers)])
        order, roots = _grown_together(Runs(np.append(known.runs.line, len(known) + added)), steps, is_there, drift)
        known, is_recent, numbers = Points(roots, steps[order]), is_recent[order], numbers[order]
    history = np.zeros((len(visits), len(known), 4), np.float32)
    for time in reversed(range(len(visits))):
        history[time, :, :3] = history[min(time + 1, len(visits) - 1), :, :3]
        history[time, : len(states[time])] = states[time]
    places, diameters, seen = history[:, numbers, :2], history[:, numbers, 2], history[:, numbers, 3] > 0
    return Atlas(known.runs, known.steps[:, 3], places, diameters, seen, tolerances(diameters, drift))


def _sampled(lines: Sequence[Line]) -> Points:
    steps = [evenly_spaced(line) for line in lines]
    return Points(_numbered(steps), np.vstack([np.empty((0, 4)), *steps]))


def _numbered(lines: Sequence[Sized]) -> Runs:
    return Runs(np.repeat(np.arange(len(lines)), list(map(len, lines))))


def _grown_together(runs: Runs, steps: Values, is_there: Mask, drift: float) -> tuple[NDArray[np.intp], Runs]:
    """A stretch that continues a root that is still there is its growth. Gives the points' new order and roots."""
    stretches = [np.arange(span.start, span.stop) for span in runs.spans]
    present = [own for own in stretches if is_there[own[0]]]
    roots = [own for own in stretches if not is_there[own[0]]] + [
        np.concatenate([present[number][::way] for number, way in chain])
        for chain in chains([steps[own] for own in present], drift)
    ]
    return np.concatenate([np.empty(0, np.intp), *roots]), _numbered(roots)
