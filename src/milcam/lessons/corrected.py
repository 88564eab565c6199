"""The lesson of a user's corrections: patches around them at the working scale, beside the usual crops."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator, default_rng
from torch import Tensor

from milcam.io.images import Pixels, Scores, read_image, read_visible, rescale
from milcam.io.maps import PLAIN_SOIL
from milcam.lessons.imitation import Imitation, as_levels
from milcam.masks.corrections import read_correction
from milcam.nets.device import Device
from milcam.nets.network import Network
from milcam.parallel import progress, threaded
from milcam.study.manifest import Sample

MOST_PATCHES = 1500  # bounds the memory that a lab's thousands of annotations take
CROPS = 4  # a step
SAID_WEIGHT = 3  # of a corrected pixel, against one that the user left
SAID_ROOT = 2.0  # in log-odds
AMPLE_PATCHES = 150  # fewer weigh less in the loss, or they would be learned by heart


class CorrectedCrops:
    """`patches` are as `taught` gives them."""

    def __init__(self, usual: Imitation, patches: Sequence[Pixels], device: Device) -> None:
        self._usual, self._patches, self._device = usual, patches, device
        self._weight = min(1.0, len(patches) / AMPLE_PATCHES)
        self.steps_per_epoch = usual.steps_per_epoch

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        self._usual.prepare(round_index, teacher, rng)

    def batch(self, step: int, rng: Generator) -> tuple[Pixels, Scores]:
        """Crops and pixel weights. They join the usual crops, since a batch of their own would have odd statistics."""
        usual, crops = self._usual.batch(step, rng), []
        side = usual.shape[1]
        for patch in (self._patches[number] for number in rng.integers(len(self._patches), size=CROPS)):
            top, left = rng.integers(len(patch) - side + 1, size=2)
            square = patch[top : top + side, left : left + side]
            crops.append(np.rot90(square, int(rng.integers(4)))[:: rng.choice([-1, 1])])
        own = np.stack(crops)
        weights = np.concatenate([np.ones(usual.shape[:3]), self._weight * own[..., 4]], dtype=np.float32)
        return np.concatenate([usual, own[..., :4]]), weights

    def loss(self, network: Network, batch: tuple[Pixels, Scores]) -> Tensor:
        return self._usual.loss(network, batch[0], self._device.tensor(batch[1]))


def taught(patch: Pixels, own_logits: Scores) -> Pixels:
    """The colours, the scores and each pixel's weight. The user's word comes before the network's own."""
    root, soil = patch[..., 3] > 127, patch[..., 4] > 127
    logits = np.select([root, soil], [own_logits.clip(SAID_ROOT), PLAIN_SOIL], own_logits)
    return np.dstack([patch[..., :3], as_levels(logits), np.where(root | soil, SAID_WEIGHT, 1)]).astype(np.uint8)


def corrected_patches(samples: Sequence[Sample], scale: float, crop: int, seed: int, threads: int) -> list[Pixels]:
    """Five channels: the colours, then how much of a pixel was called root, and soil. Each is 1.5 crops across."""

    def patches_of(numbered: tuple[int, Sample]) -> list[Pixels]:
        number, sample = numbered
        image = read_image(sample.path)
        visible = read_visible(sample.exclude, image.shape)
        said = [(mask & visible) * np.uint8(255) for mask in read_correction(sample.correction, image.shape)]
        layers = np.dstack([rescale(layer, scale) for layer in (image, *said)])
        return _cut(layers, crop, -(-MOST_PATCHES // len(samples)), default_rng([seed, number]))

    cut = progress(threaded(patches_of, enumerate(samples), threads), "Reading corrections", len(samples))
    return [patch for patches in cut for patch in patches]


def _cut(layers: Pixels, crop: int, most: int, rng: Generator) -> list[Pixels]:
    """One for each square, half a crop across, that holds a correction."""
    places = rng.permutation(np.argwhere(layers[..., 3:].any(axis=2)))
    chosen = np.sort(np.unique(places // (crop // 2), axis=0, return_index=True)[1])[:most]
    side = crop * 3 // 2
    padded = np.pad(layers, [*((0, max(0, side - length)) for length in layers.shape[:2]), (0, 0)], "symmetric")
    corners = (places[chosen] - side // 2).clip(0, np.subtract(padded.shape[:2], side))
    return [padded[top : top + side, left : left + side].copy() for top, left in corners]
