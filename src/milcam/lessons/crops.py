"""Where training looks: crops of tiles, at random or around the places that the network finds most root-like."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from scipy.special import expit

from milcam.io.images import Pixels, Scores, resize
from milcam.io.packs import Pack, Tile, Tiles, as_bags
from milcam.nets.device import Device
from milcam.nets.inference import score_images
from milcam.nets.network import Network
from milcam.parallel import threaded
from milcam.settings.stages import Training

SEARCHED_PIXELS = 15_000_000  # of each label, before each round
FALSE_ALARM_SHARE = 0.5
SURE_LOGIT, PLAIN_SOIL_LOGIT = 2.0, -3.0
PEAK_SPACING = 49


class Spot(NamedTuple):
    tile: Tile
    row: int
    column: int
    score: float = 0.0


def crop(packs: Sequence[Pack], spot: Spot, size: int, rng: Generator, zoom: float = 1.0) -> list[Pixels]:
    """The same randomly turned square, near the spot, from each pack. A small tile is mirrored to fill it."""
    tile, side = spot.tile, round(size / zoom)
    corner = np.array([spot.row, spot.column]) - side // 2 + rng.integers(-side // 3, side // 3 + 1, 2)
    top, left = corner.clip(0, [max(0, tile.height - side), max(0, tile.width - side)])
    turns, flip = int(rng.integers(4)), 1 - 2 * int(rng.integers(2))
    squares = []
    for pack in packs:
        square = pack.read(tile, int(top), side)[:, left : left + side]
        if square.shape[:2] != (side, side):
            square = np.pad(square, ((0, side - square.shape[0]), (0, side - square.shape[1]), (0, 0)), "symmetric")
        if square.shape[2] == 1:  # labels cannot be blended
            nearest = ((np.arange(size) + 0.5) * side / size).astype(int)
            square = square[nearest][:, nearest]
        squares.append(np.rot90(resize(square, (size, size)), turns)[::flip])
    return squares


def anywhere(tile: Tile, rng: Generator) -> Spot:
    return Spot(tile, int(rng.integers(tile.height)), int(rng.integers(tile.width)))


def score_tiles(network: Network, tiles: Tiles, chosen: Sequence[Tile], device: Device) -> Iterator[Scores]:
    return score_images(network, threaded(tiles.pixels.read, chosen, 1), device)


def some_tiles(among: Sequence[Tile], most_pixels: int, rng: Generator) -> list[Tile]:
    """Those of a random share of the bags that is bounded in size. Bags like the root bags come first."""
    bags, pixels = as_bags(among), 0
    chosen: list[Tile] = []
    for position in np.argsort(rng.exponential([1 / bag[0].likeness for bag in bags])):
        if pixels < most_pixels:
            chosen += bags[position]
            pixels += sum(tile.width * tile.height for tile in bags[position])
    return chosen


def searched(
    network: Network, tiles: Tiles, among: Sequence[Tile], device: Device, rng: Generator
) -> Iterator[tuple[Tile, Scores]]:
    """The smoothed scores of some of the bags."""
    chosen = some_tiles(among, SEARCHED_PIXELS, rng)
    for tile, scores in zip(chosen, score_tiles(network, tiles, chosen, device), strict=True):
        yield tile, np.asarray(cv2.blur(scores, (5, 5)), np.float32)


def peaks(tile: Tile, scores: Scores, most: int) -> list[Spot]:
    """The tile's most root-like spot, then others that are far apart and not plain soil."""
    is_peak = (scores == cv2.dilate(scores, np.ones((PEAK_SPACING,) * 2, np.uint8))) & (scores > PLAIN_SOIL_LOGIT)
    places = np.union1d(np.flatnonzero(is_peak), [scores.argmax()])
    best = places[np.argsort(-scores.ravel()[places], kind="stable")[:most]].tolist()
    return [Spot(tile, place // tile.width, place % tile.width, float(scores.flat[place])) for place in best]


def strongest_spots(
    network: Network, tiles: Tiles, among: Sequence[Tile], device: Device, rng: Generator
) -> list[Spot]:
    """The most root-like spot of each searched bag."""
    best: dict[int, Spot] = {}
    for tile, scores in searched(network, tiles, among, device, rng):
        (spot,) = peaks(tile, scores, 1)
        if tile.bag not in best or spot.score > best[tile.bag].score:
            best[tile.bag] = spot
    return list(best.values())


class SoilCrops:
    """Soil like that around the roots, and half the time a place where the network last raised a false alarm."""

    def __init__(self, tiles: Tiles, among: Sequence[Tile], settings: Training) -> None:
        self._tiles, self._size, self._doubted_share = tiles, settings.crop, settings.doubted_share
        self._soil = [tile for tile in among if not tile.is_root]
        self._chances = _normalised([tile.likeness for tile in self._soil])
        self._alarms: list[Spot] = []
        self._most_alarms = settings.alarms_per_tile

    def find_false_alarms(self, network: Network, device: Device, rng: Generator) -> None:
        found = (peaks(*each, self._most_alarms) for each in searched(network, self._tiles, self._soil, device, rng))
        by_tile = sorted(found, key=lambda spots: -spots[0].score)
        # The surest alarms may be roots that the labeller missed. Their tiles sit this round out.
        doubted = {
            spot.tile for spot, *_ in by_tile[: int(self._doubted_share * len(by_tile))] if spot.score > SURE_LOGIT
        }
        self._chances = _normalised([tile.likeness * (tile not in doubted) for tile in self._soil])
        self._alarms = [spot for spots in by_tile for spot in spots if spot.tile not in doubted]
        self._alarm_chances = _normalised([expit(spot.score) + 0.02 for spot in self._alarms])

    def take(self, count: int, rng: Generator) -> Pixels:
        spots = [
            self._alarms[rng.choice(len(self._alarms), p=self._alarm_chances)]
            if self._alarms and rng.random() < FALSE_ALARM_SHARE
            else anywhere(self._soil[rng.choice(len(self._soil), p=self._chances)], rng)
            for _ in range(count)
        ]
        return np.stack([crop([self._tiles.pixels], spot, self._size, rng)[0] for spot in spots])


def _normalised(weights: Sequence[float]) -> np.ndarray:
    return np.array(weights) / np.sum(weights)
