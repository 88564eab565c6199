"""Roots with known histories, drawn over a picture of soil, to measure how well they are followed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from milcam.io.files import Record
from milcam.io.images import Mask, Pixels
from milcam.turnover.lines import Values
from milcam.turnover.texture import Affine, moved

CREAM = np.array([235, 220, 185])
AGEING, FAINTEST = 0.15, 0.4  # contrast lost at each visit, and what is left in the end


@dataclass
class DrawnRoot:
    path: Values  # points one pixel apart, on the soil
    width: float
    reached: NDArray[np.intp]  # how many of them are there at each visit
    hidden_at: int | None = None


@dataclass
class Shot:
    time: int
    image: Pixels
    mask: Mask
    onto_soil: Affine


def random_roots(
    rng: Generator, shape: tuple[int, ...], count: int, visits: int, width: float, tangled: bool = False
) -> list[DrawnRoot]:
    """Roots cross and branch. Only `tangled` ones also lie along one another, or tip to tip."""
    roots: list[DrawnRoot] = []
    while len(roots) < count:
        root = _random_root(rng, shape, visits, width)
        if roots and rng.random() < 0.25:
            parent = roots[rng.integers(len(roots))]
            root.path += parent.path[len(parent.path) // 3] - root.path[0]
        if tangled or all(_are_apart(root, other, width) for other in roots):
            roots.append(root)
    return roots


def _random_root(rng: Generator, shape: tuple[int, ...], visits: int, width: float) -> DrawnRoot:
    """A third are there at the start, half grow on, and half may go before the end."""
    size = round(rng.uniform(0.35, 0.8) * min(shape[:2]))
    turning = rng.uniform(0.2, 0.5) * np.sin(np.arange(size) / rng.uniform(4, 10) / width + rng.uniform(0, math.tau))
    path = np.exp(1j * (rng.uniform(0, math.tau) + turning)).cumsum()
    path += complex(*(rng.uniform(0.2, 0.8, 2) * shape[1::-1])) - path[size // 4]
    first = 0 if rng.random() < 0.33 else int(rng.integers(1, visits))
    last = visits - 1 if rng.random() < 0.5 else int(rng.integers(first, visits))
    ages = np.arange(visits) - first
    shares = (0.5 + 0.25 * ages).clip(max=1) if rng.random() < 0.5 else np.ones(visits)
    reached = (size * shares).astype(np.intp) * ((ages >= 0) & (ages <= last - first))
    return DrawnRoot(np.column_stack([path.real, path.imag]), width * rng.uniform(0.6, 1.3), reached)


def _are_apart(first: DrawnRoot, second: DrawnRoot, width: float) -> bool:
    distances = cdist(first.path, second.path)
    tips = np.ix_(*(np.append(0, root.reached[root.reached > 0] - 1) for root in (first, second)))
    return bool(np.count_nonzero(distances.min(axis=1) < width) < 4 * width and distances[tips].min() > 3 * width)


def hide_one(roots: Sequence[DrawnRoot], times: Sequence[int]) -> None:
    """The first root that lives long enough is hidden in the middle of its life."""
    for root in roots:
        if len(own := [time for time in times if root.reached[time]]) >= 3:
            root.hidden_at = own[len(own) // 2]
            return


def photographed(
    rng: Generator, soil: Pixels, roots: Sequence[DrawnRoot], times: Sequence[int], play: int
) -> list[Shot]:
    """The camera lands up to `play` pixels off each way, slightly turned, in other light and with its own noise."""
    shots, size = [], (soil.shape[1] - 2 * play, soil.shape[0] - 2 * play)
    for time in times:
        turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.uniform(-0.5, 0.5), 1)
        onto_soil = np.vstack([turn, [0, 0, 1]])
        onto_soil[:2, 2] += rng.uniform(0, 2 * play, 2)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        ground = cv2.warpAffine(soil, onto_soil[:2], size, flags=flags, borderMode=cv2.BORDER_REFLECT).astype(
            np.float32
        )
        mask, contrast = np.zeros((2, *size[::-1]), np.uint8)
        for root in (root for root in roots if root.reached[time] and root.hidden_at != time):
            points = np.rint(16 * moved(root.path[: root.reached[time]], np.linalg.inv(onto_soil))).astype(np.int32)
            level = max(FAINTEST, 1 - AGEING * np.count_nonzero(root.reached[:time]))
            for picture, value in ((mask, 1), (contrast, round(200 * level))):
                cv2.polylines(picture, [np.vstack([points[::4], points[-1]])], False, value, round(root.width), shift=4)
        cover = cv2.GaussianBlur(contrast, (0, 0), 1.2)[..., None] / np.float32(255)
        image = (ground + cover * (CREAM - ground)) * rng.uniform(0.85, 1.1) + rng.normal(0, 4, (*mask.shape, 1))
        shots.append(Shot(time, image.clip(0, 255).astype(np.uint8), mask > 0, onto_soil))
    return shots


def true_changes(roots: Sequence[DrawnRoot], earlier: Shot, later: Shot) -> Record:
    """In pixels, where both see the soil."""
    totals = {"standing_px": 0, "produced_px": 0, "lost_px": 0}
    for root in roots:
        shared = in_view(root, earlier) & in_view(root, later)
        before, now = (int(shared[: root.reached[shot.time]].sum()) for shot in (earlier, later))
        for column, length in zip(totals, (now, max(0, now - before), max(0, before - now)), strict=True):
            totals[column] += length
    return totals


def in_view(root: DrawnRoot, shot: Shot) -> Mask:
    places = moved(root.path, np.linalg.inv(shot.onto_soil))
    return np.asarray(((places >= 0) & (places < shot.mask.shape[::-1])).all(axis=1))


def rightly_dated(roots: Sequence[DrawnRoot], shots: Sequence[Shot], found: Sequence[Record]) -> list[bool]:
    """For each root that was ever in view: does the longest one found on its path have its first and last visit?"""
    own: list[list[Record]] = [[] for _ in roots]
    for record in found:
        longest = max(record["sightings"], key=lambda sighting: sighting["length_px"])
        middles = moved(np.array([[one["x"], one["y"]] for one in record["sightings"]]), shots[0].onto_soil)
        distances = [cdist(root.path, middles).min(axis=0).mean() for root in roots]
        if min(distances) < roots[nearest := int(np.argmin(distances))].width:
            own[nearest].append(record | {"length": longest["length_px"]})
    verdicts = []
    for root, records in zip(roots, own, strict=True):
        visits = [number for number, shot in enumerate(shots) if in_view(root, shot)[: root.reached[shot.time]].any()]
        if visits:
            best = max(records, key=lambda record: record["length"], default={"sightings": [{"visit": None}]})
            verdicts.append((best["sightings"][0]["visit"], best["sightings"][-1]["visit"]) == (visits[0], visits[-1]))
    return verdicts
