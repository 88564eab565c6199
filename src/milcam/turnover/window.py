"""One window's visits, from photographs and masks to the history of each root."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from milcam.io.images import Mask, Pixels, Scores, rescale
from milcam.traits.tracing import Tracing
from milcam.turnover.alignment import Placement, matched_pairs, placements
from milcam.turnover.atlas import Atlas, build_atlas
from milcam.turnover.faded import looked_for
from milcam.turnover.lines import Values
from milcam.turnover.lives import Signs, living
from milcam.turnover.texture import moved, texture, working_scale

SAME_SOIL, SAME_ROOTS = 0.5, 0.2  # a correlation, and a share of the length


class Visit(Protocol):
    """Its pictures may be read anew at each use, so that only one visit's are in memory at a time."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def image(self) -> Pixels: ...
    @property
    def visible(self) -> Mask: ...
    @property
    def mask(self) -> Mask: ...
    @property
    def tracing(self) -> Tracing: ...
    @property
    def log_odds(self) -> Scores | None:
        """The model's, at any size. None where the mask is the user's."""

    @property
    def strokes(self) -> tuple[Mask, Mask] | None:
        """What the user corrected to root, and to soil."""


@dataclass
class History:
    """Arrays are aligned visits x the atlas's points."""

    placed: dict[int, Placement]  # by the visit's position in the series
    left_out: dict[int, str]  # why
    atlas: Atlas
    signs: Signs
    alive: Mask
    places: Values  # in each image's own pixels
    previews: list[Pixels]  # of all visits, at `scale`
    views: list[Mask]  # likewise, what is not excluded
    scale: float


def follow(visits: Sequence[Visit], longest_gap: int) -> History:
    """`visits` are in order of time. A root may be missed at `longest_gap` of them in a row."""
    scale = working_scale([visit.shape for visit in visits])
    previews = [rescale(visit.image, scale) for visit in visits]
    views = [rescale(visit.visible.astype(np.uint8), scale) > 0 for visit in visits]
    pairs = matched_pairs([texture(*own) for own in zip(previews, views, strict=True)])
    placed = placements(pairs, scale) if visits[1:] else {0: Placement(np.eye(3), 0.0, 1.0)}
    atlas = _atlas(visits, placed)
    if strangers := _other_scenes(visits, placed, atlas):
        placed = placements({pair: match for pair, match in pairs.items() if strangers.isdisjoint(pair)}, scale)
        atlas = _atlas(visits, placed)
    left_out = {
        number: "it shares no root, and little soil, with the other visits"
        if number in strangers
        else "its soil does not match the other visits'"
        for number in range(len(visits))
        if number not in placed
    }
    signs, places = _signs(visits, placed, atlas)
    return History(placed, left_out, atlas, signs, living(atlas, signs, longest_gap), places, previews, views, scale)


def helped_mask(history: History, time: int, visit: Visit) -> Mask | None:
    """The visit's mask, with the roots that it missed and without what only passed. None if that changes nothing."""
    atlas, mask, places = history.atlas, visit.mask, history.places[time]
    is_there, on_mask = history.alive[time] & history.signs.in_view[time], _at(mask, places)
    missed = is_there & ~atlas.seen[time]
    missed &= atlas.runs.mean(~on_mask, atlas.diameters[time] / 2) > 0
    passed = on_mask & atlas.seen[time] & history.signs.is_doubtful[time] & ~history.alive.any(axis=0)
    if not (missed.any() or passed.any()):
        return None
    helped = mask.astype(np.uint8)
    if passed.any():
        pieces = _at(cv2.connectedComponents(helped)[1], places)
        for piece in np.setdiff1d(pieces[passed], pieces[is_there]):
            cv2.floodFill(helped, None, np.rint(places[passed & (pieces == piece)][0]).astype(int).tolist(), 0, flags=8)
    diameters = atlas.runs.mean(atlas.diameters[time], 3 * atlas.diameters[time])
    headings = atlas.runs.headings(places, diameters + 4)[missed]
    along, across = 1.5 * headings, headings[:, ::-1] * (-1, 1) * (diameters[missed, None] - 1).clip(0) / 2
    corners = places[missed, None] + np.stack([along + across, along - across, -along - across, across - along], axis=1)
    for step in np.rint(16 * corners).astype(np.int32):
        cv2.fillConvexPoly(helped, step, 1, shift=4)
    root, soil = visit.strokes or (np.False_, np.False_)
    return np.asarray((helped.view(bool) | root) & ~soil & visit.visible)


def _atlas(visits: Sequence[Visit], placed: dict[int, Placement]) -> Atlas:
    tracings = [
        [np.column_stack([moved(line[:, :2], own.onto_frame), line[:, 2]]) for line in visits[number].tracing.lines]
        for number, own in placed.items()
    ]
    return build_atlas(tracings, float(np.median([own.residual for own in placed.values()] or [0])))


def _other_scenes(visits: Sequence[Visit], placed: dict[int, Placement], atlas: Atlas) -> set[int]:
    """Where the soil is in doubt, long roots that are all new, in place of long roots that all return, settle it."""
    strangers = set()
    for time, (number, own) in enumerate(placed.items()):
        here, others = atlas.seen[time], np.delete(atlas.seen, time, axis=0)
        if own.likeness < SAME_SOIL and len(others):
            lengths = atlas.lengths @ here, atlas.lengths @ others[max(0, time - 1)]
            shared = atlas.lengths @ (here & others.any(axis=0))
            if min(lengths) > min(visits[number].shape[:2]) and shared < SAME_ROOTS * min(lengths):
                strangers.add(number)
    return strangers


def _signs(visits: Sequence[Visit], placed: dict[int, Placement], atlas: Atlas) -> tuple[Signs, Values]:
    in_view, is_doubtful, is_struck = np.zeros((3, *atlas.seen.shape), bool)
    (to_model, in_image), places = np.zeros((2, *atlas.seen.shape), np.float32), np.zeros_like(atlas.places)
    for time, (number, own) in enumerate(placed.items()):
        visit, places[time] = visits[number], moved(atlas.places[time], np.linalg.inv(own.onto_frame))
        if (log_odds := visit.log_odds) is not None:
            known = atlas.runs, places[time], atlas.diameters[time], atlas.tolerance[time]
            to_model[time], in_image[time], likeliest = looked_for(*known, visit.image, log_odds)
            is_faint = ~atlas.seen[time] & (np.maximum(to_model[time], in_image[time]) > 0.7)
            places[time, is_faint], is_doubtful[time] = likeliest[is_faint], True
        in_view[time] = _at(visit.visible, places[time])
        if strokes := visit.strokes:
            is_doubtful[time] &= ~_at(strokes[0], places[time])
            is_struck[time] = _at(strokes[1], places[time])
    return Signs(in_view, to_model, in_image, is_doubtful, is_struck), places


def _at(picture: np.ndarray, places: Values) -> np.ndarray:
    """Its value at each place, and zero outside it."""
    columns, rows = np.rint(places).astype(np.intp).T
    is_inside = (columns >= 0) & (columns < picture.shape[1]) & (rows >= 0) & (rows < picture.shape[0])
    return np.asarray(picture[rows * is_inside, columns * is_inside] * is_inside)
