"""One image, from file to traits. The model's own mask is stored apart, so only a new model segments it again."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from milcam.errors import InputError, Unusable
from milcam.io.files import Record
from milcam.io.images import decode_png, encode_png, read_visible, resize, scaled_shape
from milcam.masks.corrections import corrected
from milcam.predict.doubts import KINDS, doubtful_lengths, doubtful_pixels
from milcam.predict.familiarity import blankness, unfamiliarity
from milcam.predict.model import Model, scaled_place
from milcam.predict.overlays import overlay_jpg
from milcam.predict.parts import part_lengths
from milcam.predict.photo import Photo
from milcam.predict.places import pixel_size
from milcam.predict.results import ODDS_SCALE, odds_levels, tracing_arrays, tracing_from
from milcam.predict.store import Arrays, Store, as_array, content_key, key_of, packed
from milcam.scoring.evaluation import traced
from milcam.settings.predict import Measuring
from milcam.study.manifest import Sample
from milcam.traits.measure import traits_of
from milcam.traits.tracing import trace


@dataclass(frozen=True)
class Analyst:
    model: Model
    store: Store
    settings: Measuring
    segmenter: str  # a digest of the model, and of the code that applies it
    measurer: str  # of the code that measures a mask

    def analyse(self, sample: Sample) -> tuple[Record, dict[str, bytes]]:
        """Its record, and what `Results` reads, by kind. The record's last key is that of the delivered mask."""
        photo = Photo(sample.path, self.model.site.scale)
        keys = [key_of(self.segmenter, self.model.is_on_cpu, content_key(sample.path))]
        is_new = (stored := self.store.find(keys[-1])) is None
        segmented = stored or self.store.fetch(keys[-1], lambda: segment(self.model, photo))
        keys.append(key_of(keys[-1], self.measurer, content_key(sample.exclude)))
        own = result = self.store.fetch(keys[-1], lambda: measure(self.model, sample, photo, segmented, None))
        files = {"odds": segmented["odds"].tobytes()}
        if sample.correction:
            keys.append(key_of(keys[-1], content_key(sample.correction)))
            result = self.store.fetch(keys[-1], lambda: measure(self.model, sample, photo, own, sample.correction))
            files["own"] = own["mask"].tobytes()
        traits = self._traits(sample, result)
        record = {"keys": keys, "is_new": is_new, "shape": own["shape"].tolist(), "traits": traits} | _doubts(own)
        record["own"] = _lengths(self._traits(sample, own) if sample.correction else traits)
        record["parts"] = own["parts"].tolist()
        if sample.mask:
            record |= self._against_its_mask(sample, record)
        return record, files | {
            "mask": result["mask"].tobytes(),
            "tracing": packed(tracing_arrays(tracing_from(result))),
        }

    def _traits(self, sample: Sample, result: Arrays) -> Record:
        classes = self.settings.diameter_classes_px, self.settings.diameter_classes_mm
        size = pixel_size(sample, self.settings)
        return traits_of(tracing_from(result), int(result.get("visible_area", 0)), size, *classes)

    def _against_its_mask(self, sample: Sample, record: Record) -> Record:
        """A bad traced mask costs the comparison, not the image."""
        try:
            key = key_of(self.measurer, record["shape"], *map(content_key, (sample.mask, sample.exclude)))
            tracing = self.store.fetch(key, lambda: traced_lines(sample))
        except InputError as error:
            return {"mask_error": str(error)}
        return {"traced": _lengths(self._traits(sample, tracing)), "keys": [key, *record["keys"]]}


def segment(model: Model, photo: Photo) -> Arrays:
    if fault := blankness(photo.pixels, model.training_looks):
        raise Unusable(f"{photo.path}: unusable, because it is {fault}. Photograph that window again.")
    shape, masks, doubts = photo.pixels.shape[:2], [], []
    odds = np.empty(scaled_shape(shape, ODDS_SCALE * model.site.scale), np.uint8)
    for part in model.parts(photo.pixels):
        place = scaled_place(part.place, shape, odds.shape)
        odds[place] = resize(odds_levels(part.log_odds), odds[place].shape)
        masks.append((part.place, np.packbits(part.mask, axis=1)))
        doubts.append(doubtful_pixels(model, part))
    photo.segmented(mask := np.empty(shape, bool))
    for place, bits in masks:  # only now is there room
        mask[place] = np.unpackbits(bits, axis=1, count=mask[place].shape[1])
    pictures = {"mask": as_array(encode_png(mask)), "odds": as_array(encode_png(odds))}
    return pictures | {kind: np.hstack([own[kind] for own in doubts]) for kind in KINDS}


def measure(model: Model, sample: Sample, photo: Photo, earlier: Arrays, correction: Path | None) -> Arrays:
    glance, png = photo.glance, earlier["mask"]
    mask = decode_png(png.tobytes()) > 0 if photo.mask is None else photo.mask
    visible = read_visible(sample.exclude, mask.shape)
    if correction or sample.exclude:
        png = as_array(encode_png(mask := corrected(mask, correction) & visible))
    tracing = trace(mask)
    numbers: Record = {"visible_area": np.count_nonzero(visible) if sample.exclude else mask.size, "shape": mask.shape}
    if not correction:
        numbers |= doubtful_lengths(model, earlier, visible)
        numbers["unfamiliarity"] = unfamiliarity(glance.patches, visible, model.training_looks)
        numbers["parts"] = part_lengths(tracing, mask.shape)
    pictures = {"mask": png, "overlay": as_array(overlay_jpg(glance.picture, mask))}
    return tracing_arrays(tracing) | pictures | {name: np.array(value) for name, value in numbers.items()}


def traced_lines(sample: Sample) -> Arrays:
    return tracing_arrays(trace(traced(sample)[0]))


def _doubts(result: Arrays) -> Record:
    return {name: float(result[name]) for name in ("faint_px", "weak_px", "unfamiliarity")}


def _lengths(traits: Record) -> Record:
    return {column: traits[column] for column in ("length_px", "length_mm")}
