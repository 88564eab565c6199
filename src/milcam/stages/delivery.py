"""The masks that a user gets: the model's, with their own corrections laid over them."""

from collections.abc import Sequence
from pathlib import Path

from milcam.io.archives import unpack
from milcam.io.images import decode_png, encode_png, read_visible
from milcam.masks.corrections import corrected
from milcam.study.manifest import Sample


def deliver_masks(samples: Sequence[Sample], archives: Sequence[Path], folder: Path) -> None:
    unpack(archives, folder)
    for sample in (sample for sample in samples if sample.correction):
        path = folder / f"{sample.name}.png"
        mask = corrected(decode_png(path.read_bytes()) > 0, sample.correction)
        path.write_bytes(encode_png(mask & read_visible(sample.exclude, mask.shape)))
