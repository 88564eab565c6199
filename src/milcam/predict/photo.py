"""An image that is read only if it is needed, and let go once the little that outlives it has been taken."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from milcam.io.images import Mask, Pixels, read_image
from milcam.predict.familiarity import Patch, patches_of
from milcam.predict.overlays import shrunk


class Glance(NamedTuple):
    picture: Pixels  # no larger than an overlay
    patches: list[Patch]


class Photo:
    def __init__(self, path: Path, scale: float) -> None:
        self.path, self._scale = path, scale
        self.mask: Mask | None = None  # the model's own, if it was just made

    @cached_property
    def pixels(self) -> Pixels:
        return read_image(self.path)

    @cached_property
    def glance(self) -> Glance:
        pixels = self.pixels
        del self.pixels
        return Glance(shrunk(pixels), patches_of(pixels, self._scale))

    def segmented(self, mask: Mask) -> None:
        """A huge scan must now make room for the work on its mask."""
        self.mask, _ = mask, self.glance
