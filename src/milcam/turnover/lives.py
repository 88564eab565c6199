"""When each point of root was there, decided over the whole series."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from milcam.io.images import Mask
from milcam.turnover.atlas import Atlas
from milcam.turnover.lines import STEP, Runs, Values
from milcam.turnover.matching import SAME_RUN

ALREADY_THERE = 2.0  # faint signs. One keeps an old root, which fades, but a young root is plain to see
SURE = 3.3  # faint signs, to the model
NO_LINE, WEAK_LINE = 0.7, 1.5  # faint signs, in the image
ENOUGH = 0.4  # of a root. Any line across the soil meets something that looks like a piece of one
PASSING, STUBBY = 6.0, 12.0  # diameters


class Signs(NamedTuple):
    """What each visit says about each point of the atlas, besides its mask."""

    in_view: Mask
    to_model: Values  # see `Looks`. Both are 0 without a model
    in_image: Values
    is_doubtful: Mask  # no person drew it
    is_struck: Mask  # a person marked it as soil


class Life(NamedTuple):
    """One root. Times are positions among the aligned visits."""

    points: slice
    first: int
    last: int
    absent_before: int | None  # the last visit that showed its place without it
    absent_after: int | None  # and the first such after it


def living(atlas: Atlas, signs: Signs, longest_gap: int) -> Mask:
    """Visits x points. A point lives from sighting to sighting across short gaps, and on while it shows faintly."""
    seen = _tidied(atlas, atlas.seen, signs)
    later = _tidied(atlas, seen | (np.maximum(signs.to_model, signs.in_image) > 1), signs)
    earlier = _tidied(atlas, seen | (signs.to_model > ALREADY_THERE), signs)
    shown = _carried(atlas.runs, seen, later, signs.in_view, longest_gap)
    shown = _carried(atlas.runs, shown[::-1], earlier[::-1], signs.in_view[::-1], longest_gap)[::-1]
    shown &= ~_no_root(atlas, seen, shown, signs)
    misses = _misses(shown, signs.in_view) + _misses(shown[::-1], signs.in_view[::-1])[::-1] - signs.in_view
    return np.asarray(misses <= longest_gap)


def lives(atlas: Atlas, alive: Mask, in_view: Mask) -> Iterator[Life]:
    """A root that grows where an earlier one had long gone is another root."""
    for points in atlas.runs.spans:
        own, view = alive[:, points], in_view[:, points]
        lengths = own @ atlas.lengths[points]
        is_there = lengths > min(0.3 * lengths.max(), 2 * atlas.tolerance[:, points].mean())
        for first, after in np.flatnonzero(np.diff(is_there, prepend=False, append=False)).reshape(-1, 2).tolist():
            before = [visit for visit in range(first) if view[visit, own[first]].mean() > 0.5]
            since = [visit for visit in range(after, len(own)) if view[visit, own[after - 1]].mean() > 0.5]
            yield Life(points, first, after - 1, max(before, default=None), min(since, default=None))


def _tidied(atlas: Atlas, flags: Mask, signs: Signs) -> Mask:
    """A short break in a root is none, and nor is a short piece where another root crosses its place."""
    tidy = np.zeros_like(flags)
    for visit, (view, tolerance) in enumerate(zip(signs.in_view, atlas.tolerance, strict=True)):
        runs = atlas.runs.split(view)
        least, inside = (tolerance + atlas.diameters[visit] / 2)[view], SAME_RUN * tolerance[view]
        tidy[visit, view] = runs.without_short(~runs.without_short(~flags[visit, view], least, least), least, inside)
    return np.asarray(tidy & ~signs.is_struck)


def _carried(runs: Runs, shown: Mask, faint: Mask, in_view: Mask, longest_gap: int) -> Mask:
    """Add the faint signs that follow closely on a sighting."""
    carried, misses = shown.copy(), np.full(shown.shape[1], np.inf)
    for visit in range(len(shown)):
        expected = (misses < max(1, longest_gap)) & in_view[visit]
        found = faint[visit] & expected
        carried[visit] |= found & (runs.share(found, expected) > ENOUGH)
        misses = np.where(carried[visit], 0, misses + in_view[visit])
    return carried


def _misses(shown: Mask, in_view: Mask) -> Values:
    """How many visits since its last sighting have had each point in view."""
    misses = np.full((len(shown) + 1, shown.shape[1]), np.inf, np.float32)
    for visit in range(len(shown)):
        misses[visit + 1] = np.where(shown[visit], 0, misses[visit] + in_view[visit])
    return misses[1:]


def _no_root(atlas: Atlas, seen: Mask, shown: Mask, signs: Signs) -> Mask:
    """The points of false alarms, which the other visits would otherwise spread over the season."""
    dropped = np.zeros(len(atlas.lengths), bool)
    for points in atlas.runs.spans:
        own = seen[:, points]
        was_revisited = signs.in_view[:, points].any(axis=1).sum() > 1
        if not (own.any() and was_revisited and signs.is_doubtful[:, points][shown[:, points]].all()):
            continue
        counts, shown_counts = own.sum(axis=1), shown[:, points].sum(axis=1)
        sightings, showings = (np.flatnonzero(sizes > 0.3 * sizes.max()) for sizes in (counts, shown_counts))
        to_model, in_image = (
            max(looks[time, points][own[time]].mean() for time in sightings)
            for looks in (signs.to_model, signs.in_image)
        )
        slimness = STEP * counts.max() / atlas.diameters[:, points][own].mean()
        is_passing = len(showings) == 1 and slimness < PASSING  # the rim of a drop, or an animal
        is_unclear = slimness < STUBBY and to_model < SURE and in_image < (1 if len(sightings) > 1 else WEAK_LINE)
        dropped[points] = is_passing or is_unclear or in_image < NO_LINE
    return dropped
