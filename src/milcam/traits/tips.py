"""Lines carried on to a blunt end, or to the centre of a round one, where a tracing stroke would end.

A place is a complex number, x + iy.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from milcam.io.images import Mask
from milcam.traits.runs import Indices

Places = NDArray[np.complex128]
Floats = NDArray[np.float64]
Inside = Callable[[Places, Indices], Mask]  # whether places lie in these pieces

PROBES = np.linspace(-0.8, 0.8, 17)  # across a tip, in radii
SECTION = np.linspace(-1.6, 1.6, 129)
ROUND_SAG = 1 - np.sqrt(1 - PROBES**2)  # how far a round tip falls back at each
MOST_STRIDES = 6
SAMPLES_AT_ONCE = 200_000


class Tips(NamedTuple):
    places: Places
    headings: Places
    radii: Floats
    limits: Floats  # how far to look ahead
    pieces: Indices

    def only(self, chosen: NDArray[Any]) -> "Tips":
        return Tips(*(field[chosen] for field in self))


def unit(ways: Places) -> Places:
    return np.asarray(ways / np.abs(ways).clip(1e-12))


def carried_on(tips: Tips, inside: Inside) -> Places:
    """A row for each tip: the places that it passes, then NaN, and last its end."""
    routes = np.full((len(tips.places), MOST_STRIDES + 1), np.nan, complex)
    # Tips that look about equally far ahead are probed together.
    samples = np.ceil(1.5 ** np.ceil(np.log(2 * tips.limits) / np.log(1.5))).astype(int)
    for count in np.unique(samples):
        alike = np.flatnonzero(samples == count)
        for own in np.array_split(alike, min(len(alike), 1 + len(alike) * count * len(PROBES) // SAMPLES_AT_ONCE)):
            routes[own] = _routes(tips.only(own), inside, np.arange(count) / 2 + 0.25)
    return routes


def _routes(tips: Tips, inside: Inside, distances: Floats) -> Places:
    routes, going = np.full((len(tips.places), MOST_STRIDES + 1), np.nan, complex), np.arange(len(tips.places))
    strides = np.maximum(3, 0.6 * tips.radii)
    # A curved root drifts off the heading, so follow its middle until the end is near.
    for passed in range(MOST_STRIDES):
        ahead = _reaches(tips.only(going), np.zeros(1), inside, distances)[:, 0]
        if not len(going := going[ahead > strides[going] + 0.9 * tips.radii[going]]):
            break
        own = tips.only(going)
        sections = _across(own, SECTION) + (strides[going] * own.headings)[:, None]
        covered = inside(sections, own.pieces[:, None])
        going, middles = going[is_met := covered.any(axis=1)], (sections * covered).sum(axis=1)
        routes[going, passed] = middles = middles[is_met] / covered.sum(axis=1)[is_met]
        tips.headings[going] = unit(tips.headings[going] + unit(middles - tips.places[going]))
        tips.places[going] = middles
    routes[:, -1] = tips.places + _reach_to_end(_reaches(tips, PROBES, inside, distances), tips.radii) * tips.headings
    return routes


def _across(tips: Tips, shares: Floats) -> Places:
    return tips.places[:, None] - 1j * (tips.radii * tips.headings)[:, None] * shares


def _reaches(tips: Tips, probes: Floats, inside: Inside, distances: Floats) -> Floats:
    """Tips x probes: how far the piece goes on."""
    ahead = distances[:, None, None]
    hits = inside(_across(tips, probes) + ahead * tips.headings[:, None], tips.pieces[:, None])
    hits &= ahead < tips.limits[:, None]
    # A probe may graze a jagged edge, but what lies beyond a real gap is another root.
    hits &= (~hits & np.logical_or.accumulate(hits)).cumsum(axis=0, dtype=np.int32) <= 4
    return np.asarray((hits * (ahead + 0.25)).max(axis=0))


def _reach_to_end(reaches: Floats, radii: Floats) -> Floats:
    for side in (reaches[:, len(PROBES) // 2 :], reaches[:, len(PROBES) // 2 :: -1]):
        # No tip falls back this sharply: the probe has left through the root's side.
        slipped = np.logical_or.accumulate(np.diff(side) < -np.maximum(1.6, 0.3 * radii)[:, None], axis=1)
        np.copyto(side[:, 1:], np.take_along_axis(side, slipped.argmax(axis=1)[:, None], axis=1), where=slipped)
    sag = ROUND_SAG - ROUND_SAG.mean()
    roundness = (-2.5 * (reaches @ sag) / (sag @ sag) / radii - 0.75).clip(0, 1)
    return np.asarray((reaches.mean(axis=1) - roundness * radii * (1 - ROUND_SAG.mean())).clip(0))
