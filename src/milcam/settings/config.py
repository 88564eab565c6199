"""The whole config."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from milcam.errors import InputError
from milcam.settings import stages
from milcam.settings.audit import Audit
from milcam.settings.compare import Compare
from milcam.settings.predict import Predict, Summary
from milcam.settings.section import CountOrZero, Plain, Section, Weight, key
from milcam.settings.tracking import Tracking
from milcam.settings.turnover import Turnover

Supervision = Literal["labels", "masks"]


class Settings(Section):
    samples: Path | None = key(None, "the sheet of images and their labels")
    tile_labels: Path | None = key(None, "a sheet of labels for parts of images")
    exclusions: Path | None = key(None, "a sheet of masks for tape and margins, by tube")
    corrections: Path = key(Path("corrections"), "the folder of your corrections, in RootPainter's format")
    model: Path = key(Path("results/model"), "the model folder that `predict` applies")
    images: Path | None = key(None, "what `predict` measures: a folder, a sheet or one image; `null` is `samples`")
    masks: Path | None = key(None, "a folder of your own masks, by stem, that `turnover` takes in place of a model")
    traced_lengths: Path | None = key(None, "a sheet of hand-traced lengths to compare with")
    sequences: Path | None = key(None, "the sheet of videos and volumes for `track`")

    seed: CountOrZero = key(0, "the same seed gives the same masks on one kind of CPU, at one number of threads")
    device: Literal["auto", "cuda", "cpu"] = key("auto", "where networks run; changing it retrains nothing")
    older_gpu: bool = key(False, "cluster jobs take the PyTorch build for a V100, a P100 or a CUDA 12 driver")
    mixed_precision: bool = key(True, "16-bit arithmetic on a GPU, and on a CPU that has bfloat16 instructions")
    supervision: Supervision = key("labels", "`masks` trains the U-Net on the `train` images' traced masks")
    check_share: Annotated[float, Field(ge=0, le=0.4)] = key(0.1, "the share of `train` labels held out as a check")
    share_cores: bool = key(
        True, "train on fewer threads while other programs hold the cores; `false` repeats a run exactly on any load"
    )
    checkpoint_seconds: Weight = key(60.0, "how often training saves its state")
    sweep: Plain = key({}, "lists of values to try, under the keys of any stage, or `seed`")

    tiling: stages.Tiling = stages.Tiling()
    classifier: stages.Classifier = stages.Classifier()
    features: stages.Features = stages.Features()
    bags: stages.Bags = stages.Bags()
    milcam: stages.Milcam = stages.Milcam()
    pseudo_labels: stages.PseudoLabels = stages.PseudoLabels()
    unet: stages.Unet = stages.Unet()
    crf: stages.Crf = stages.Crf()
    evaluation: stages.Evaluation = stages.Evaluation()

    compare: Compare = Compare()
    predict: Predict = Predict()
    audit: Audit = Audit()
    summary: Summary = Summary()
    turnover: Turnover = Turnover()
    tracking: Tracking = Tracking()

    @model_validator(mode="after")
    def _level_exists(self) -> Self:
        """This would otherwise fail only after the classifier had trained."""
        level, classifier = self.features.level, self.classifier
        if classifier.lesson == "crops" if level == "decoder" else level <= classifier.levels:
            return self
        raise InputError(
            f"Config key features.level: this classifier has no level '{level}'. Give 1 to {classifier.levels}."
        )
