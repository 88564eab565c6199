"""The features that MIL-CAM sees."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from milcam.nets.device import Device
from milcam.nets.inference import on_device
from milcam.nets.light_unet import TimmEncoder
from milcam.nets.network import Network
from milcam.settings.stages import Features

SURROUNDINGS = 16  # the side, in half-size pixels, of the ground against which a colour stands out


class Sight:
    """A level of a trained network, and perhaps what drawn roots never shaped: colour, and the pretrained encoder."""

    def __init__(self, network: Network, settings: Features, weights: Path | None, device: Device) -> None:
        self.network, self._settings, self._pretrained = network, settings, None
        on_device(network.eval(), device)
        if settings.untaught and weights:
            self._pretrained = TimmEncoder(network.architecture.encoder, network.architecture.levels)
            self._pretrained.load_pretrained(weights)
            on_device(self._pretrained.eval(), device)

    def __call__(self, images: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The network's own log-odds, and feature maps of several sizes."""
        levels = self.network.levels(images)
        maps = [levels[self._settings.level]]
        if self._settings.untaught:
            colour = functional.avg_pool2d(images, 2, ceil_mode=True)
            coarse = functional.avg_pool2d(colour, SURROUNDINGS, ceil_mode=True)
            maps.append(
                torch.cat([colour, colour - functional.interpolate(coarse, colour.shape[2:], mode="bilinear")], 1)
            )
        if self._pretrained:
            maps += self._pretrained(images)[1:]
        return self.network.own_logits(levels, images), maps
