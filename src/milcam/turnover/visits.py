"""A visit as files hold it: with the mask that `predict` made, or with the user's own."""

from dataclasses import dataclass

from milcam.errors import InputError
from milcam.io.images import (
    Mask,
    Pixels,
    Scores,
    decode_png,
    encode_png,
    image_shape,
    read_image,
    read_mask,
    read_visible,
)
from milcam.masks.corrections import Correction, corrected, read_correction
from milcam.predict.results import Results, decode_odds
from milcam.predict.store import content_key, key_of
from milcam.study.manifest import Sample
from milcam.traits.tracing import Tracing, trace


@dataclass(frozen=True)
class StoredVisit:
    sample: Sample
    shape: tuple[int, ...]
    mask_png: bytes
    tracing: Tracing
    odds_png: bytes | None

    @property
    def image(self) -> Pixels:
        return read_image(self.sample.path)

    @property
    def visible(self) -> Mask:
        return read_visible(self.sample.exclude, self.shape)

    @property
    def mask(self) -> Mask:
        return decode_png(self.mask_png) > 0

    @property
    def log_odds(self) -> Scores | None:
        return decode_odds(self.odds_png) if self.odds_png else None

    @property
    def strokes(self) -> Correction | None:
        return read_correction(self.sample.correction, self.shape) if self.sample.correction else None


class GivenMasks:
    def key(self, sample: Sample) -> str:
        if sample.mask is None:
            raise InputError(f"{sample.path}: it has no mask. Add {sample.name}.png, all black if it shows no root.")
        return key_of(*map(content_key, (sample.path, sample.mask, sample.exclude, sample.correction)))

    def visit(self, sample: Sample) -> StoredVisit:
        assert sample.mask
        shape = read_image(sample.path).shape[:2]
        mask = corrected(read_mask(sample.mask, shape), sample.correction) & read_visible(sample.exclude, shape)
        return StoredVisit(sample, shape, encode_png(mask), trace(mask), None)


@dataclass(frozen=True)
class PredictedMasks:
    results: Results

    def key(self, sample: Sample) -> str:
        try:
            made = self._pictures(sample)
        except KeyError:
            raise InputError(f"{sample.path}: it could not be segmented.") from None
        return key_of(*made, *map(content_key, (sample.path, sample.exclude, sample.correction)))

    def visit(self, sample: Sample) -> StoredVisit:
        mask, odds = self._pictures(sample)
        return StoredVisit(sample, image_shape(sample.path), mask, self.results.tracing(sample.name), odds)

    def _pictures(self, sample: Sample) -> tuple[bytes, bytes]:
        return self.results.mask_png(sample.name), self.results.archives[f"odds/{sample.name}"]
