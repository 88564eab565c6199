"""Smooth centre lines with diameters, like those that a person would trace. All lines are worked on at once."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from milcam.io.images import Mask
from milcam.traits.forks import Line, with_moved_forks
from milcam.traits.outlines import Outlines, bordered
from milcam.traits.runs import Indices, Runs, ranges
from milcam.traits.skeleton import Paths, Skeleton, branch_points, pruned
from milcam.traits.thinning import thinned
from milcam.traits.tips import Floats, Inside, Places, Tips, carried_on, unit


@dataclass
class Tracing:
    points: Line  # line after line
    line_ends: Indices
    tips: int
    branch_points: int
    area: int
    edge_steps: NDArray[np.float64]  # how many of the outline's steps go sideways, up or down, and diagonally

    @cached_property
    def lines(self) -> list[Line]:
        """Each runs from one tip or junction to the next."""
        return np.split(self.points, self.line_ends)[:-1]

    def steps(self) -> tuple[Line, Line]:
        """The points at which the lines' steps start, and those at which they end."""
        starts = np.delete(np.arange(len(self.points)), self.line_ends - 1)
        return self.points.take(starts, axis=0), self.points.take(starts + 1, axis=0)


def trace(mask: Mask) -> Tracing:
    if not (area := int(np.count_nonzero(mask))):
        return Tracing(np.empty((0, 3)), np.empty(0, np.intp), 0, 0, 0, np.zeros(3))
    outlines = Outlines(levels := bordered(mask))
    outlines.fill_pinholes(levels)
    runs = Runs(levels)
    pixels = thinned(levels.copy(), outlines.pixels)
    skeleton, paths = pruned(Skeleton(pixels, runs.depth_of(pixels), runs.piece_of(pixels)), runs.width)
    points, owners = _centre_lines(skeleton, paths, runs.width, partial(_inside, levels, runs))
    points[:, :2] -= 1
    pieces = skeleton.pieces[paths.ends[0]][owners]
    points[:, 2] += _diameter_corrections(points, owners, pieces, runs.piece_areas())[pieces]
    points, counts = with_moved_forks(points, np.bincount(owners), paths, skeleton.depths)
    tips = int(np.count_nonzero((paths.arms == 1) | (paths.counts == 1)))
    return Tracing(points, counts.cumsum(), tips, branch_points(skeleton, paths), area, outlines.steps())


def _centre_lines(skeleton: Skeleton, paths: Paths, width: int, inside: Inside) -> tuple[Line, Indices]:
    """The points, and the path of each."""
    rows, columns = np.divmod(skeleton.pixels[paths.members], width)
    rough = np.column_stack([columns, rows, 2 * skeleton.depths[paths.members] - 0.5])
    numbers, firsts, is_tip = np.arange(len(paths.counts)), paths.counts.cumsum() - paths.counts, paths.arms == 1
    # Sorting by path and diameter in one number is far faster than by two keys.
    offsets = numbers * (rough[:, 2].max() + 1)
    ranked = np.sort(np.repeat(offsets, paths.counts) + rough[:, 2])
    radii = (ranked[firsts + paths.counts * 3 // 4] - offsets).round(4) / 2
    # Thinning bends a path's last pixels towards a corner, so they are dropped and the tip is found afresh.
    unsure = np.minimum(np.rint(1.5 * radii).astype(int) + 1, (paths.counts - 2) // 3).clip(0)
    counts = paths.counts - unsure * is_tip.sum(axis=0)
    sigmas = 2 ** (np.rint(4 * np.log2(np.maximum(2, 0.8 * radii))) / 4)  # few values, for each takes a pass
    rough = rough.take(ranges(firsts + unsure * is_tip[0], counts), axis=0)
    points = _smoothed(rough, counts, sigmas)
    # Smoothing cuts the inside of a bend, and this gives it back.
    points[:, :2] += _smoothed((rough - points)[:, :2], counts, 1.5 * sigmas)

    sides, tipped = np.nonzero(is_tip)
    places, lasts = points[:, 0] + 1j * points[:, 1], counts.cumsum() - 1
    ends, inward = lasts[tipped] - (1 - sides) * (counts[tipped] - 1), 1 - 2 * sides
    diameters = points[ends, 2]
    near, far = (
        unit(places[ends] - places[ends + inward * (np.minimum(counts[tipped], back) - 1)])
        for back in np.outer([1, 2], np.rint(diameters).astype(int) + 4)
    )
    limits, pieces = 3 * unsure[tipped] + 1.5 * diameters + 2, skeleton.pieces[paths.ends[0, tipped]]
    # The heading keeps turning as the line did.
    routes = carried_on(Tips(places[ends], unit(3 * near - 2 * far), diameters / 2, limits, pieces), inside)
    routes[sides == 0] = routes[sides == 0, ::-1]
    tips, _ = np.nonzero(is_passed := ~np.isnan(routes))
    added = np.column_stack([routes[is_passed].real, routes[is_passed].imag, diameters[tips]])

    lone, half = lasts[counts == 1], np.outer(points[lasts[counts == 1], 2], [0.25, 0, 0])
    points[lone] -= half
    owners = np.concatenate([np.repeat(numbers, counts), tipped[tips], numbers[counts == 1]])
    parts = np.concatenate([np.ones(len(points), int), 2 * sides[tips], np.full(len(lone), 2)])
    order = np.argsort(3 * owners + parts, kind="stable")
    return np.vstack([points, added, points[lone] + 2 * half]).take(order, axis=0), owners[order]


def _smoothed(points: Line, counts: Indices, sigmas: Floats) -> Line:
    """Pixel steps zigzag, and summing them overstates length by up to 8 %. Each line's two ends stay where they are."""
    columns = np.ascontiguousarray(points.T)
    smooth, firsts = np.empty_like(columns), counts.cumsum() - counts
    reaches = np.minimum(np.rint(3 * sigmas).astype(int), counts - 1)
    kinds, kind_of = np.unique(reaches + 1j * sigmas, return_inverse=True)
    for number, kind in enumerate(kinds):
        reach, alike = int(kind.real), np.flatnonzero(kind_of == number)
        kernel, spans = np.exp(-0.5 * (np.arange(-reach, reach + 1) / kind.imag) ** 2), counts[alike] + 2 * reach
        wanted = ranges(firsts[alike] - reach, spans)
        nearest = wanted.clip(np.repeat(firsts[alike], spans), np.repeat(firsts[alike] + counts[alike] - 1, spans))
        mirrored, own = 2 * nearest - wanted, np.flatnonzero(wanted == nearest)
        for column, values in enumerate(columns):
            padded = 2 * values[nearest] - values[mirrored] if column < 2 else values[mirrored]
            smooth[column][wanted[own]] = np.convolve(padded, kernel / kernel.sum(), "same")[own]
    return smooth.T


def _diameter_corrections(points: Line, owners: Indices, pieces: Indices, areas: Floats) -> Floats:
    """A distance between pixels is off by up to one, by angle and parity. Each piece's area shows by how much."""
    steps = np.hypot(*np.diff(points[:, :2], axis=0).T) * (np.diff(owners) == 0)
    lengths, covered = (np.bincount(pieces[1:], values, len(areas)) for values in (steps, steps * points[1:, 2]))
    return np.asarray(((areas - covered) / lengths.clip(1e-9)).clip(-0.8, 0.8))


def _inside(levels: NDArray[np.uint8], runs: Runs, places: Places, pieces: Indices) -> Mask:
    height, width = levels.shape
    pixels = (np.rint(places.imag).clip(0, height - 1) * width + np.rint(places.real).clip(0, width - 1)).astype(int)
    hits = levels.view(bool).ravel()[pixels]
    hits[hits] = runs.piece_of(pixels[hits]) == np.broadcast_to(pieces, hits.shape)[hits]
    return hits
