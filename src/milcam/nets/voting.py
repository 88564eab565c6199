"""One network's mean opinion of several views. Its errors differ from view to view, and a root does not."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import NamedTuple

import numpy as np

from milcam.io.images import Pixels, Scores, rescale, resize
from milcam.io.maps import PLAIN_SOIL
from milcam.nets.device import Device
from milcam.nets.inference import score_images
from milcam.nets.network import Network


class View(NamedTuple):
    zoom: float
    axes: tuple[int, ...]  # that are mirrored


THINNEST_HALVED = 4.0  # in pixels. Thinner roots fade at half size, and that view would vote them out


def three_scales(root_width: float) -> list[View]:
    return [View(1.0, ()), View(0.5 if root_width >= THINNEST_HALVED else 2.0, (0, 1)), View(1.414, (0,))]


def voted(network: Network, images: Iterable[Pixels], device: Device, views: Sequence[View]) -> Iterator[Scores]:
    """Each image's log-odds, in order. No view counts as surer than plain soil is."""

    def seen(view: View, images: Iterable[Pixels]) -> Iterator[Scores]:
        shown = (rescale(np.ascontiguousarray(np.flip(image, view.axes)), view.zoom) for image in images)
        return (np.flip(logits, view.axes) for logits in score_images(network, shown, device))

    originals, *copies = tee(images, len(views) + 1)
    for image, *maps in zip(originals, *map(seen, views, copies), strict=True):
        yield np.mean([resize(logits.clip(PLAIN_SOIL, -PLAIN_SOIL), image.shape) for logits in maps], axis=0)
