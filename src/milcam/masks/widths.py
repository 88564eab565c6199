"""Roots drawn anew around their centre lines, as wide as the image shows them.

A network that learns its own outlines swells with every round. The image does not.
"""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

from milcam.io.images import Mask, Pixels

STRETCH = 6  # the length, in root widths, over which a profile is averaged
NEIGHBOURS = 13  # profiles averaged
STEPS = np.linspace(0.1, 1.4, 14)  # samples across a root, in radii of the mask
RIM = 1.08  # a root fades out a little beyond its steepest change

Points = NDArray[np.intp]
Floats = NDArray[np.float64]


def redrawn(image: Pixels, mask: Mask, root_width: float) -> Mask:
    points = np.argwhere(centre := skeletonize(mask))
    if len(points) < NEIGHBOURS or mask.all():
        return mask
    count = min(len(points), max(NEIGHBOURS, round(STRETCH * root_width)))
    distances, nearest = KDTree(points).query(points, count)
    nearest = np.where(distances < STRETCH * root_width, nearest, nearest[:, :1])
    across = _normals(points[nearest[:, : max(7, count // 3)]])
    nearest = nearest[:, np.linspace(0, count - 1, NEIGHBOURS).astype(int)]
    depths = cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 5)[centre] - 0.25
    radii = np.median(depths[nearest], axis=1)
    profiles = _folded_profiles(image, points, across * radii[:, None])
    seen = RIM * radii * _steepest(np.asarray(sum(profiles[column] for column in nearest.T)))
    return _discs(mask.shape, points, np.median(seen[nearest], axis=1).clip(1))


def _normals(stretches: Points) -> Floats:
    """Across the main axis of each set of points."""
    down, right = np.moveaxis(stretches - stretches.mean(axis=1, keepdims=True), 2, 0)
    angle = np.arctan2(2 * (down * right).sum(axis=1), (right**2 - down**2).sum(axis=1)) / 2
    return np.column_stack([np.cos(angle), -np.sin(angle)])


def _folded_profiles(image: Pixels, points: Points, reach: Floats) -> Floats:
    """Points x steps x colours, from the centre line outward. Adding the two sides cancels light from one side."""
    places = points.T[..., None] + reach.T[..., None] * np.concatenate([STEPS, -STEPS])
    both = np.dstack([map_coordinates(plane, places, float, 1, "nearest") for plane in np.moveaxis(image, 2, 0)])
    return np.asarray(both[:, : len(STEPS)] + both[:, len(STEPS) :])


def _steepest(profiles: Floats) -> Floats:
    """Where the colour changes most, whether the root is pale, dark or only browner."""
    change = np.linalg.norm(profiles[:, 3:] - profiles[:, :-3], axis=2) ** 4 + 1e-9
    return np.asarray(change @ (STEPS[3:] + STEPS[:-3]) / 2 / change.sum(axis=1))


def _discs(shape: tuple[int, ...], points: Points, radii: Floats) -> Mask:
    mask, sizes = np.zeros(shape, bool), np.ceil(radii).astype(int)
    for size in np.unique(sizes):
        offsets = np.argwhere(np.ones((2 * size + 1,) * 2)) - size
        own, offset = np.nonzero(np.hypot(*offsets.T) <= radii[sizes == size, None])
        mask[tuple((points[sizes == size][own] + offsets[offset]).clip(0, np.array(shape) - 1).T)] = True
    return mask
