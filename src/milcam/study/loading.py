"""From the sheets to the manifest, checked before any work starts."""

from pathlib import Path

from milcam.errors import InputError
from milcam.io.files import read_json, write_json
from milcam.settings.config import Settings
from milcam.study.corrections import with_corrections
from milcam.study.manifest import Study
from milcam.study.regions import labelled_regions
from milcam.study.samples import read_samples, with_tube_exclusions
from milcam.study.splits import TRAIN_OR_CHECK, assign_splits

GIVEN_SPLITS = Path("results", "splits.json")


def load_study(config: Settings) -> Study:
    if not config.samples:
        raise InputError("No samples sheet. Name one with --config samples=SHEET; config/README.md describes it.")
    samples = with_corrections(read_samples(config.samples), config.corrections)
    if config.exclusions:
        samples = with_tube_exclusions(samples, config.exclusions)
    regions = labelled_regions(samples, config.tile_labels)
    unsplit = Study([sample for sample in samples if not sample.unusable], regions)
    study = Study(assign_splits(unsplit, config.supervision, config.check_share, given_splits(config)), regions)
    require_examples(study, config)
    return study


def given_splits(config: Settings) -> dict[str, str]:
    """By image, from earlier runs. With another `check_share`, the images in `check` and `train` are dealt again."""
    if not GIVEN_SPLITS.exists():
        return {}
    stored = read_json(GIVEN_SPLITS)
    is_dealt_again = stored["check_share"] != config.check_share
    return {
        image: TRAIN_OR_CHECK if is_dealt_again and split in ("train", "check") else split
        for image, split in stored["splits"].items()
    }


def remember_splits(study: Study, config: Settings) -> None:
    """An image that has left the sheet keeps its split, in case it comes back."""
    splits = given_splits(config) | {sample.image: sample.split for sample in study.samples}
    write_json(GIVEN_SPLITS, {"check_share": config.check_share, "splits": splits})


def require_examples(study: Study, config: Settings) -> None:
    training = study.training_samples(config.supervision)
    if config.supervision == "masks":
        if not training:
            raise InputError(f"{config.samples}: supervision is 'masks', but no train image has one. Add masks.")
        return
    labels = {region.is_root for sample in training for region in study.regions[sample.name]}
    for is_root, label, holds in ((False, "soil", "no root at all"), (True, "root", "a root")):
        if is_root not in labels:
            raise InputError(
                f"{config.samples}: no {label} example to train on. Label some train images that hold {holds} "
                f"as {label}, or label parts of images (tile_labels=SHEET). `milcam label` does either."
            )
