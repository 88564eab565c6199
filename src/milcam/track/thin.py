"""Objects as thin as the network's patches, such as roots.

Trees give all that is near such an object their full vote. A linear score instead peaks on its centre line, between
the patches too, so the object is the crest of that score.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from milcam.io.images import Mask, Scores
from milcam.track.arrays import Places, Stored, Values

MOST_POINTS = 48  # are enough to show the object's look and shape
FINER = 4  # places for each patch's side, where shapes are measured
LEAST_SLIMNESS = 4.0


class Shape(NamedTuple):
    width: float  # of the widest disc that fits in, in patches
    slimness: float  # the area over that disc's


def thin_filter(maps: Stored, places: Places, widest: float) -> Values:
    """Weights of the maps' channels under which a typical point scores 1. Empty unless what they find is thin."""
    places = few(places)
    own = maps[places[:, 0].astype(int)]
    pointed = np.array(
        [at(enlarged(each, FINER * np.array(each.shape)), place) for each, place in zip(own, places, strict=True)]
    )
    # The matched filter. It is whitened only halfway, since a few points do not show the weak directions well.
    spread = np.atleast_2d(np.cov(own.reshape(-1, own.shape[-1]).T))
    weights = np.linalg.solve(spread + (spread.diagonal().mean() + 1e-12) * np.eye(len(spread)), pointed.mean(axis=0))
    weights = (weights / max(np.median(pointed @ weights), 1e-9)).astype(np.float32)
    masks = [enlarged(scores, FINER * np.array(scores.shape)) > 0.5 for scores in own @ weights]
    shape = typical_shape(masks, places, FINER)
    return weights if 0 < shape.width < widest and shape.slimness > LEAST_SLIMNESS else weights[:0]


def few(places: Places) -> Places:
    return places[:: -(-len(places) // MOST_POINTS)]


def typical_shape(masks: list[Mask], places: Places, patch: float) -> Shape:
    """Of the piece under each point, in its own mask. A patch is `patch` pixels wide."""
    shapes = []
    for mask, place in zip(masks, places, strict=True):
        if at(mask, place):
            pieces = cv2.connectedComponents(mask.view(np.uint8))[1]
            piece = pieces == at(pieces, place)
            radius = cv2.distanceTransform(np.pad(piece, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5).max()
            shapes.append((2 * radius / patch, piece.sum() / (np.pi * radius**2)))
    return Shape(*np.median(shapes or [(0, 0)], axis=0).tolist())


def enlarged(scores: Scores, shape: Any) -> Scores:
    return np.asarray(cv2.resize(scores, (int(shape[1]), int(shape[0])), interpolation=cv2.INTER_CUBIC))


def at(picture: NDArray[Any], place: Places) -> Any:
    return picture[int(place[1] * picture.shape[0]), int(place[2] * picture.shape[1])]
