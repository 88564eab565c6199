"""Stage 1: cut the labelled regions into tiles at the working scale, and pack them."""

import logging
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator, default_rng
from skimage.morphology import skeletonize

from milcam.io.boxes import Box, cut_into_tiles
from milcam.io.files import written
from milcam.io.images import Pixels, image_shape, read_image, read_mask, read_visible, rescale, scaled_shape
from milcam.io.packs import Pack, Site, Tile, Tiles, label_pack, write_index
from milcam.lessons import survey
from milcam.parallel import progress, threaded
from milcam.settings.stages import Tiling
from milcam.study.manifest import Region, Sample, Study, stable_hash

log = logging.getLogger(__name__)

UNSHRUNK_ROOT_WIDTH = 4.3
SHRINKING = 2 / 3  # less than in proportion, since shrinking too far loses more than shrinking too little
LEAST_WORKING_SIDE = 112  # or a bulky object would shrink its image to less than a crop
SURVEY_BAGS, SURVEY_FEWEST_BAGS, SURVEY_PIXELS, SURVEY_SIDE = 100, 12, 20_000_000, 2048


class Bag(NamedTuple):
    sample: Sample
    region: Region


class Drawn(NamedTuple):
    """A bag's tiles at working scale, and the stages that they were drawn for."""

    bag: Bag
    boxes: list[Box]
    for_classifier: bool
    for_unet: bool


def make_tiles(
    study: Study, settings: Tiling, supervision: str, seed: int, threads: int, index: Path, pixels: Path
) -> None:
    rng = default_rng(seed)
    samples = study.training_samples(supervision)
    if supervision == "masks":
        bags = [Bag(sample, Region(None, True, sample.place)) for sample in samples]
    else:
        bags = [Bag(sample, region) for sample in samples for region in study.regions[sample.name]]

    # The same bags whatever the seed, or luck would pick the working scale.
    surveyed = sorted(bags, key=lambda bag: stable_hash(f"{bag.sample.image} {bag.region.box}"))
    look = _root_look(surveyed, settings, supervision, threads)
    shortest_side = max(min(image_shape(bag.sample.path)) for bag in surveyed[:SURVEY_BAGS])
    scale = working_scale(look.width, shortest_side) if settings.scale == "auto" else settings.scale
    log.info("Roots are about %.1f px wide. The working scale is %.2f.", look.width, scale)
    bags = [bags[position] for position in rng.permutation(len(bags))]
    drawn = [item for is_root in (True, False) for item in _draw(bags, is_root, scale, settings, rng)]
    tiles = _with_likeness(pack_tiles(drawn, scale, threads, pixels), Pack(pixels, 3))
    log.info("Packed %(True)d root and %(False)d soil tiles.", Counter(str(tile.is_root) for tile in tiles))
    write_index(index, Site(scale, look.width, look.dark_share), tiles)


def pack_masks(study: Study, tiles: Tiles, path: Path) -> None:
    """The true labels of the tiles, for `supervision: masks`."""
    with label_pack(path, tiles.all) as store:
        for sample in study.training_samples("masks"):
            if sample.mask and (own := [tile for tile in tiles.all if tile.image == sample.image]):
                shape = image_shape(sample.path)
                truth = read_mask(sample.mask, shape) & read_visible(sample.exclude, shape)
                mask = rescale(truth.astype(np.float32), tiles.site.scale) >= 0.5
                for tile in own:
                    store(tile, mask[Box(tile.x, tile.y, tile.width, tile.height).slices])


def read_for_training(sample: Sample) -> Pixels:
    """Tape and margins are painted over in the soil's mean colour, so that they teach nothing."""
    image = read_image(sample.path)
    if not sample.exclude:
        return image
    visible = read_visible(sample.exclude, image.shape)
    return np.where(visible[..., None], image, np.array(cv2.mean(image, visible.astype(np.uint8))[:3], np.uint8))


def working_scale(root_width: float, shortest_side: int) -> float:
    """Shrink until roots are a few pixels wide, in steps coarse enough that a noisy width seldom matters."""
    wanted = max((UNSHRUNK_ROOT_WIDTH / root_width) ** SHRINKING, LEAST_WORKING_SIDE / shortest_side)
    return min(1.0, round(2 ** (round(2 * math.log2(wanted)) / 2), 3))


def _root_look(bags: Sequence[Bag], settings: Tiling, supervision: str, threads: int) -> survey.RootLook:
    width, dark_share = settings.root_width, settings.dark_share
    if width != "auto" and dark_share != "auto":
        return survey.RootLook(width, dark_share)
    found = _look_from_masks(bags) if supervision == "masks" else _look_from_labels(bags, threads)
    return survey.RootLook(
        found.width if width == "auto" else width, found.dark_share if dark_share == "auto" else dark_share
    )


def _look_from_labels(bags: Sequence[Bag], threads: int) -> survey.RootLook:
    def describe(bag: Bag) -> tuple[np.ndarray, np.ndarray]:
        pixels = _central(read_for_training(bag.sample)[bag.region.slices])
        return survey.appearance(pixels), survey.line_strengths(pixels)

    described = []
    for is_root in (True, False):
        chosen = list(_survey_share([bag for bag in bags if bag.region.is_root == is_root]))
        results = list(progress(threaded(describe, chosen, threads), "Measuring roots", len(chosen)))
        described.append((np.array([look for look, _ in results]), [strengths for _, strengths in results]))
    (root_looks, root), (soil_looks, soil) = described
    return survey.find_root_look(root, soil, survey.soil_likeness(root_looks, soil_looks))


def _look_from_masks(bags: Sequence[Bag]) -> survey.RootLook:
    widths = []
    for sample, _ in _survey_share(bags):
        if sample.mask:
            mask = np.ascontiguousarray(_central(read_mask(sample.mask, image_shape(sample.path))))
            widths += list(2 * cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 5)[skeletonize(mask)] - 1)
    return survey.RootLook(float(np.median(widths or [survey.USUAL_WIDTH])), survey.RARE_POLARITY_SHARE)


def _survey_share(bags: Sequence[Bag]) -> Iterator[Bag]:
    pixels = 0
    for count, bag in enumerate(bags[:SURVEY_BAGS]):
        if pixels > SURVEY_PIXELS and count >= SURVEY_FEWEST_BAGS:
            return
        pixels += math.prod(bag.region.box[2:] if bag.region.box else image_shape(bag.sample.path))
        yield bag


def _central(pixels: np.ndarray) -> np.ndarray:
    top, left = (max(0, (length - SURVEY_SIDE) // 2) for length in pixels.shape[:2])
    return pixels[top : top + SURVEY_SIDE, left : left + SURVEY_SIDE]


def _draw(bags: Sequence[Bag], is_root: bool, scale: float, settings: Tiling, rng: Generator) -> list[Drawn]:
    """Take bags of one label until both stages have their tiles. A root bag is taken whole or not at all."""
    drawn: list[Drawn] = []
    own = [bag for bag in bags if bag.region.is_root == is_root]
    count = 0

    def uses() -> tuple[bool, bool]:
        for_classifier = len(drawn) if settings.classifier_counts == "bags" else count
        return for_classifier < settings.classifier_tiles, count < settings.unet_tiles

    for bag in own:
        if not any(uses()):
            break
        boxes = cut_bag(bag, scale, settings)
        # Every tile of a soil region is known to be soil, and so is a bag of its own.
        for part in [boxes] if is_root else [[boxes[position]] for position in rng.permutation(len(boxes))]:
            if any(uses()):
                drawn.append(Drawn(bag, part, *uses()))
                count += len(part)
    return drawn


def cut_bag(bag: Bag, scale: float, settings: Tiling) -> list[Box]:
    return cut_into_tiles(_scaled_box(bag, scale), settings.tile_height, settings.tile_width)


def _scaled_box(bag: Bag, scale: float) -> Box:
    shape = image_shape(bag.sample.path)
    height, width = scaled_shape(shape, scale)
    if (box := bag.region.box) is None:
        return Box(0, 0, width, height)
    left, top = min(round(box.x * width / shape[1]), width - 1), min(round(box.y * height / shape[0]), height - 1)
    right, bottom = round((box.x + box.width) * width / shape[1]), round((box.y + box.height) * height / shape[0])
    return Box(left, top, max(1, right - left), max(1, bottom - top))


def pack_tiles(drawn: Sequence[Drawn], scale: float, threads: int, path: Path) -> list[Tile]:
    by_image: dict[Sample, list[tuple[int, Drawn]]] = {}
    for number, item in enumerate(drawn):
        by_image.setdefault(item.bag.sample, []).append((number, item))

    def load(sample: Sample) -> Pixels:
        return rescale(read_for_training(sample), scale)

    tiles, offset = [], 0
    with written(path) as partial, partial.open("wb") as stream:
        images = progress(threaded(load, by_image, threads), "Packing tiles", len(by_image))
        for image, (sample, items) in zip(images, by_image.items(), strict=True):
            for number, item in items:
                for box in item.boxes:
                    stream.write(image[box.slices].tobytes())
                    uses = item.for_classifier, item.for_unet
                    tiles.append(Tile(sample.image, number, item.bag.region.is_root, *box, offset, *uses))
                    offset += box.width * box.height
    return tiles


def _with_likeness(tiles: list[Tile], pack: Pack) -> list[Tile]:
    is_root = np.array([tile.is_root for tile in tiles])
    if is_root.all():
        return tiles
    looks = np.array([survey.appearance(pack.read(tile)) for tile in tiles])
    likeness = np.ones(len(tiles))
    likeness[~is_root] = 0.8 * survey.soil_likeness(looks[is_root], looks[~is_root]) * (~is_root).sum() + 0.2
    return [replace(tile, likeness=round(float(weight), 4)) for tile, weight in zip(tiles, likeness, strict=True)]
