"""The nine stages from labels to scored masks."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field

from milcam.settings.section import (
    Chance,
    Count,
    CountOrZero,
    Plain,
    Positive,
    Section,
    Share,
    ShareBelowOne,
    Weight,
    key,
)

Auto = Literal["auto"]
Side = Annotated[int, Field(ge=32)]
Rounds = Annotated[tuple[Count, ...], Field(min_length=1)]
Level = Annotated[int, Field(ge=1, le=5)] | Literal["decoder"]


def _log_odds(threshold: float | Auto) -> float:
    """Where there is nothing to fit `auto` to, root and soil are even at a half."""
    return 0.0 if threshold == "auto" else math.log(threshold / (1 - threshold))


class Tiling(Section):
    scale: Annotated[float, Field(ge=0.05, le=2)] | Auto = key(
        "auto", "the size at which images are read; `auto` shrinks those with wide roots"
    )
    root_width: Annotated[float, Field(ge=1)] | Auto = key("auto", "the usual root width, in the images' pixels")
    dark_share: Share | Auto = key("auto", "the share of drawn roots that are darker than the soil")
    tile_height: Side = key(384, "of the largest tile, at working scale")
    tile_width: Side = key(384, "of the largest tile, at working scale")
    classifier_tiles: Count = key(200, "tiles of each label for the classifier; bounds its time and memory")
    classifier_counts: Literal["tiles", "bags"] = key(
        "tiles", "with `bags`, a root image of several tiles counts once toward `classifier_tiles`"
    )
    unet_tiles: Count = key(400, "tiles of each label for the U-Net; bounds its time and memory")


class Schedule(Section):
    """What the one training loop needs."""

    rounds: Rounds = key((200, 200, 200), "each round's length; false alarms are looked for between rounds")
    unit: Literal["steps", "epochs"] = key("steps", "of `rounds`")
    optimizer: Literal["muon", "adamw", "adam", "sgd"] = key("adamw", "how the weights follow the gradient")
    learning_rate: Positive = key(0.002, "at its peak")
    momentum: ShareBelowOne = key(0.9, "of SGD, or Adam's first beta")
    schedule: Literal["one_cycle", "constant"] = key("one_cycle", "of the learning rate")
    averaging: ShareBelowOne = key(0.0, "inertia of the averaged weights that teach and are kept; 0 takes the latest")
    settling: Share = key(0.0, "the last share of the steps, in which batch norm uses its stored means")


class Training(Schedule):
    """What the classifier and the U-Net share."""

    crop: Side = key(96, "the side of a training crop; `lesson` chooses between crops and whole tiles")
    batch_size: Count = key(8, "crops, tiles or bags a step")
    flips: bool = key(True, "turn and mirror whole bags and tiles at random; crops always are")
    doubted_share: ShareBelowOne = key(
        0.15, "the share of soil tiles, those with the surest alarms, that sit a round out as perhaps mislabelled"
    )
    alarms_per_tile: Count = key(1, "the false alarms of a soil tile that are shown again")


class Backbone(Section):
    """The network that both the classifier and the U-Net are."""

    encoder: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+$")] = key(
        "resnet18.a1_in1k", "a convolutional timm model, or `paper`"
    )
    levels: Annotated[int, Field(ge=2, le=5)] = key(3, "encoder levels used")
    width: Count = key(16, "channels at the decoder's finest level")


class Losses(Section):
    drawn: Weight = key(1.0, "weight of the drawn roots")
    pooled: Weight = key(0.03, "weight of the bag label, through the highest pixel scores")
    averaged: Weight = key(0.03, "weight of the bag label, through the average-pooled head")


class Classifier(Training, Backbone):
    lesson: Literal["crops", "whole_bags"] = key(
        "crops", "`crops` with drawn roots, or the paper's `whole_bags`, with bag labels alone and no decoder"
    )
    weights: str | None = key("pretrained", "`pretrained` (fetched once), a file of timm weights, or `none`")
    bag_pairs: CountOrZero = key(1, "root and soil crops a batch that carry only their bag's label")
    trusted_share: Share = key(0.5, "the share of root bags, the most root-like first, whose label is taught")
    loss: Losses = Losses()


class Features(Section):
    level: Level = key("decoder", "the encoder level whose features MIL-CAM uses, or `decoder`")
    untaught: bool = key(True, "add colour and the encoder as pretrained, which drawn roots never shaped")
    candidates: Count = key(3, "pixels kept for each level and bag")
    score_levels: Annotated[int, Field(ge=0, le=256)] = key(
        128, "levels of the classifier's score that are sampled beside the 256 green levels"
    )


class Bags(Section):
    per_level: Count = key(1, "pixels drawn for each level and bag")


class Milcam(Section):
    start: Literal["classifier", "bag_labels"] = key(
        "classifier", "correct the classifier's scores, or start afresh from the bag labels"
    )
    standardize: bool = key(True, "bring features to one scale while fitting")
    epochs: CountOrZero = key(3, "of its SGD; 0 leaves the classifier's scores as they are")
    batch_size: Count = key(256, "pixels a step")
    learning_rate: Positive = key(0.01, "of its SGD")
    momentum: ShareBelowOne = key(0.9, "of its SGD")
    root_weight: Positive = key(1.0, "the weight of root instances")
    least_threshold: ShareBelowOne = key(
        0.12, "the least probability of a root instance; from bag labels, a floor under Otsu's threshold"
    )


class PseudoLabels(Section):
    least_threshold: ShareBelowOne = key(0.3, "a floor under Otsu's threshold, for whole maps")
    least_evidence: Weight = key(
        20.0, "drop a piece whose log-odds add up to less, counted in squares one root width across"
    )
    doubt: bool = key(
        True, "take widths from the image, and leave what nearly passed untaught; for `unet.lesson: crops`"
    )


class Student(Section):
    """The slim network that imitates the U-Net, and is shipped in its place."""

    steps: CountOrZero = key(2000, "of its training; with 0, or `whole_tiles`, the U-Net itself is shipped")
    width: Count = key(32, "channels at its finest level")
    learning_rate: Positive = key(0.02, "at its peak")
    crop: Annotated[int, Field(ge=32, multiple_of=16)] = key(128, "the side of a training crop")
    batch_size: Count = key(8, "crops a step")


class Unet(Training):
    lesson: Literal["crops", "whole_tiles"] = key("crops", "real and drawn `crops`, or the paper's `whole_tiles`")
    start: Literal["classifier", "fresh"] = key("classifier", "carry on from the classifier, if it has a decoder")
    rounds: Rounds = key((200, 300, 450), "each round's length; it relabels its tiles between rounds")
    averaging: ShareBelowOne = key(0.98, "as for the classifier")
    batch_size: Count = key(6, "real crops or tiles a step")
    alarms_per_tile: Count = key(30, "as for the classifier")
    doubted_share: ShareBelowOne = key(0.05, "as for the classifier")
    season_tiles: CountOrZero = key(300, "tiles of the unlabelled, `val` and `test` images that it also labels itself")
    aged_share: Share = key(0.5, "the share of real crops whose roots are faded and browned")
    drawn_crops: CountOrZero = key(
        5, "crops with drawn roots a step; 0 also stops ageing, zooming and blending real crops"
    )
    soil_crops: CountOrZero = key(2, "plain soil crops a step, beside drawn ones")
    brown_share: Share = key(0.2, "the share of drawn roots that differ from the soil in colour only")
    degrade: bool = key(True, "drain colour from, blur, re-expose and add noise to some crops")
    root_weight: Positive = key(1.0, "the weight of root pixels in the loss")
    dice_weight: Weight = key(1.0, "the weight of the Dice loss")
    threshold: Chance | Auto = key("auto", "what counts as root when it relabels; `auto` is fitted to the bags")
    false_cost: Positive = key(3.0, "for `auto`: the length that root bags must gain for each pixel found in soil bags")
    least_evidence: Weight = key(0.0, "as for the pseudo-labels, when it relabels")
    relearning_steps: CountOrZero = key(300, "steps in which it then learns your corrections; 0 leaves them untaught")
    mask_length: Count = key(1800, "steps or epochs under `supervision: masks`")
    student: Student = Student()

    @property
    def has_student(self) -> bool:
        return bool(self.student.steps) and self.lesson == "crops"

    @property
    def even(self) -> float:
        return _log_odds(self.threshold)


class Crf(Section):
    iterations: CountOrZero = key(
        0, "mean-field steps of the dense CRF, which moves edges and erases the thinnest roots"
    )
    threshold: Chance | Auto = key(
        "auto", "the U-Net's probability at which root and soil are even; `auto` is fitted to the bags"
    )
    false_cost: Positive = key(2.5, "as for the U-Net; less finds more roots, and more false ones")
    follow_crests: bool = key(
        True,
        "find faint roots at `threshold`, but end clear ones where their scores fall; not under `supervision: masks`",
    )
    calibrate: bool = key(False, "choose `threshold` by the `val` masks, on which the result then depends")
    certainty: Annotated[float, Field(gt=0.5, lt=1)] | None = key(
        None, "give every pixel this certainty in place of the U-Net's own, as the paper does"
    )
    smooth_distance: Positive = key(3.0, "of the smoothness kernel, in the image's pixels")
    smooth_weight: Weight = key(0.75, "of the smoothness kernel")
    colour_distance: Positive = key(10.0, "of the appearance kernel, in pixels")
    colour_difference: Positive = key(13.0, "of the appearance kernel, in 8-bit levels")
    colour_weight: Weight = key(1.5, "of the appearance kernel")
    band: CountOrZero | None = key(3, "refine only this many pixels around possible roots; `null` is all")
    least_evidence: Weight = key(0.0, "as for the pseudo-labels; `supervision: masks` applies none")
    least_sureness: Weight | Auto = key(
        "auto", "with `follow_crests`, drop a piece whose mean log-odds pass `threshold` by less; `auto` goes with it"
    )

    @classmethod
    def of_model(cls, stored: Plain) -> Self:
        """Models of format 1 did not follow crests."""
        return cls.model_validate({"follow_crests": False} | stored)

    @property
    def even(self) -> float:
        return _log_odds(self.threshold)


class Evaluation(Section):
    fpr: Chance = key(0.03, "the false positive rate at which score maps are compared")
