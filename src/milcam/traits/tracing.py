"""Smooth centre lines with diameters, like those that a person would trace."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from milcam.io.images import Mask
from milcam.traits.forks import Line, move_forks
from milcam.traits.skeleton import Path, end_counts, pieces, pruned_paths, without_pinholes

PROBES = np.linspace(-0.8, 0.8, 17)  # across a tip, in radii
SECTION = np.linspace(-1.6, 1.6, 129)
ROUND_SAG = 1 - np.sqrt(1 - PROBES**2)  # how far a round tip falls back at each


@dataclass
class Tracing:
    lines: list[Line]  # each runs from one tip or junction to the next
    tips: int
    branch_points: int
    area: int
    edge_steps: NDArray[np.float64]  # how many of the outline's steps go sideways, up or down, and diagonally


def trace(mask: Mask) -> Tracing:
    tracing = Tracing([], 0, 0, int(np.count_nonzero(mask)), np.zeros(3))
    for rough, corner in pieces(mask):
        piece = without_pinholes(rough)
        depth = np.asarray(cv2.distanceTransform(piece.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5), np.float32)
        paths = pruned_paths(piece, depth)
        ends = end_counts(paths)
        lines = []
        for path in paths:
            is_tip = [len(path) == 1 or ends[end] == 1 for end in (path[0], path[-1])]
            lines.append(_centre_line(path, is_tip, piece, depth))
            tracing.tips += sum(is_tip)
        shift = np.array([*corner, _diameter_correction(lines, int(np.count_nonzero(piece)))])
        move_forks(lines, paths, depth.ravel())
        tracing.lines += [line + shift for line in lines]
        tracing.branch_points += _branch_points(paths, depth.ravel())
        for outline in cv2.findContours(rough.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            moves = np.diff(outline[:, 0], axis=0, append=outline[:1, 0]) != 0
            tracing.edge_steps += np.bincount(moves[:, 0] + 2 * moves[:, 1], minlength=4)[1:]
    return tracing


def _centre_line(path: Path, is_tip: list[bool], piece: Mask, depth: NDArray[np.float32]) -> Line:
    rows, columns = np.divmod(path, piece.shape[1])
    line = np.column_stack([columns, rows, 2 * depth[rows, columns] - 0.5]).astype(np.float64)
    if len(line) == 1:
        return line + np.array([[-0.25, 0, 0], [0.25, 0, 0]]) * line[0, 2]
    radius = float(np.sort(line[:, 2])[len(line) * 3 // 4]) / 2
    # Thinning bends a path's last pixels towards a corner, so they are dropped and the tip is found afresh.
    unsure = min(round(1.5 * radius) + 1, (len(line) - 2) // 3)
    rough, sigma = line[unsure * is_tip[0] : len(line) - unsure * is_tip[1]], max(2.0, 0.8 * radius)
    line = _smoothed(rough, sigma)
    line[:, :2] += _smoothed(rough - line, 1.5 * sigma)[
        :, :2
    ]  # smoothing cuts the inside of a bend, and this gives it back
    start = [_tip(line[::-1], piece, unsure)[::-1]] if is_tip[0] else []
    end = [_tip(line, piece, unsure)] if is_tip[1] else []
    return np.vstack([*start, line, *end])


def _diameter_correction(lines: list[Line], area: int) -> float:
    """A distance between pixels is off by up to one, by angle and parity. The piece's area shows by how much."""
    steps = np.concatenate([np.hypot(*np.diff(line[:, :2], axis=0).T) for line in lines])
    diameters = np.concatenate([line[1:, 2] for line in lines])
    return min(0.8, max(-0.8, float((area - diameters @ steps) / max(steps.sum(), 1e-9))))


def _smoothed(line: Line, sigma: float) -> Line:
    """Pixel steps zigzag, and summing them overstates length by up to 8 %. The two ends stay where they are."""
    reach = min(round(3 * sigma), len(line) - 1)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    before, after = line[reach:0:-1].copy(), line[-2 : -reach - 2 : -1].copy()
    before[:, :2], after[:, :2] = 2 * line[0, :2] - before[:, :2], 2 * line[-1, :2] - after[:, :2]
    padded = np.vstack([before, line, after])
    return np.column_stack([np.convolve(values, kernel / kernel.sum(), "valid") for values in padded.T])


def _tip(line: Line, piece: Mask, dropped: int) -> Line:
    """Carry the line on to a blunt end, or to the centre of a round one, where a tracing stroke would end."""
    here, radius = line[-1, :2], line[-1, 2] / 2
    near, far = (line[-min(len(line), count * (round(2 * radius) + 4)), :2] for count in (1, 2))
    heading = _unit(3 * _unit(here - near) - 2 * _unit(here - far))  # keeps turning as the line did
    distances, stride = np.arange(0.25, 3 * dropped + 3 * radius + 2, 0.5), max(3.0, 0.6 * radius)

    def reaches_from(starts: NDArray[np.float64]) -> NDArray[np.float64]:
        inside = _inside(piece, starts[:, None] + distances[:, None] * heading)
        # A probe may graze a jagged edge, but what lies beyond a real gap is another root.
        inside &= (~inside & (inside.cumsum(axis=1) > 0)).cumsum(axis=1) <= 4
        return np.asarray((inside * (distances + 0.25)).max(axis=1))

    # A curved root drifts off the heading, so follow its middle until the end is near.
    passed: list[NDArray[np.float64]] = []
    while len(passed) < 6 and reaches_from(here[None])[0] > stride + 0.9 * radius:
        section = here + stride * heading + radius * SECTION[:, None] * heading[::-1] * [1, -1]
        if not (covered := _inside(piece, section)).any():
            break
        passed.append(middle := section[covered].mean(axis=0))
        here, heading = middle, _unit(heading + _unit(middle - here))
    reaches = reaches_from(here + radius * PROBES[:, None] * heading[::-1] * [1, -1])
    for side in (reaches[len(PROBES) // 2 :], reaches[len(PROBES) // 2 :: -1]):
        # No tip falls back this sharply: the probe has left through the root's side.
        for slip in np.flatnonzero(np.diff(side) < -max(1.6, 0.3 * radius))[:1]:
            side[slip + 1 :] = side[slip]
    sag = ROUND_SAG - ROUND_SAG.mean()
    roundness = min(1.0, max(0.0, -2.5 * (reaches @ sag) / (sag @ sag) / radius - 0.75))
    reach = reaches.mean() - roundness * radius * (1 - ROUND_SAG.mean())
    return np.array([[*point, line[-1, 2]] for point in [*passed, here + max(reach, 0) * heading]])


def _unit(vector: NDArray[np.float64]) -> NDArray[np.float64]:
    return vector / (math.hypot(*vector) or 1)


def _inside(piece: Mask, points: NDArray[np.float64]) -> Mask:
    nearest = np.rint(points).astype(np.intp)
    return piece.ravel()[np.ravel_multi_index((nearest[..., 1], nearest[..., 0]), piece.shape, mode="clip")]


def _branch_points(paths: list[Path], radius: NDArray[np.float32]) -> int:
    """Thinning splits a crossing into two junctions close together. They count as one."""
    junctions = DisjointSet(pixel for pixel, count in end_counts(paths).items() if count > 2)
    for first, *between, last in (path for path in paths if len(path) > 1):
        if first in junctions and last in junctions and len(between) < radius[first] + radius[last]:
            junctions.merge(first, last)
    return int(junctions.n_subsets)
