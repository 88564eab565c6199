"""The stages of point tracking."""

from typing import Annotated, Literal

from pydantic import Field

from milcam.settings.section import Chance, Count, CountOrZero, Positive, Section, Share, Weight, key

Part = Annotated[float, Field(gt=0, le=1)]
Radius = Annotated[float, Field(ge=0, le=1.5)]


class FrameSize(Section):
    most_pixels: Annotated[int, Field(ge=1024)] = key(
        160_000, "larger frames are shrunk to this for tracking; masks keep the full size"
    )


class Slic(Section):
    count: Annotated[int, Field(ge=4)] = key(1000, "superpixels a frame; raise it for a tiny object")
    compactness: Positive = key(10.0, "of SLIC")


class Descriptors(Section):
    encoder: Annotated[str, Field(pattern=r"^(auto_encoder|(test_)?vit[A-Za-z0-9_.-]*)$")] = key(
        "vit_small_patch14_reg4_dinov2.lvd142m", "a timm vision transformer, or the paper's `auto_encoder`"
    )
    weights: str | None = key("pretrained", "as for `classifier`")
    patches: Count = key(400, "the transformer's patches a frame, which set most of the time; under 24 frames get more")
    dimensions: Count | None = key(24, "principal components kept; `null` keeps all channels")
    width: Count = key(32, "the auto-encoder's channels at its finest level; its bottleneck has 16 times as many")
    pixels: Count | None = key(5000, "the auto-encoder sees frames resized to about this; `null` is their own size")
    epochs: Count = key(2, "of the auto-encoder")
    learning_rate: Positive = key(0.0001, "of the auto-encoder")
    point_spread: Positive = key(0.3, "the Gaussian that weights its loss, as a share of the width")


class ObjectModel(Section):
    trees: Count = key(100, "how many are bagged")
    positive_share: Part = key(0.7, "the share of the positives that a tree sees")
    most_positives: Count | None = key(100, "a limit on those; `null` is none")
    unlabelled_ratio: Annotated[float, Field(ge=1)] = key(30.0, "unlabelled superpixels for each positive")
    splits: Literal["best", "random"] = key("random", "how a tree splits")
    feature_share: Part | Literal["sqrt"] = key(0.3, "the share of features that a split tries")
    colour_and_place: bool = key(True, "give the trees each superpixel's colour, position and frame too")
    smoothing: tuple[Positive, ...] = key((0.3, 1.0, 3.0, 10.0, 30.0), "strengths to try")
    kept_contrast: Share = key(0.75, "the share of the positives' contrast that the chosen strength must keep")
    calibrate: bool = key(True, "scale the votes so that a typical positive has 1")
    thin_width: Weight = key(5.0, "a long object under this many patches wide gets a linear score; 0 is never")


class Similarity(Section):
    sure_chance: Chance = key(0.9, "LFDA learns from superpixels this likely")
    neighbours: Count = key(5, "of LFDA")
    dimensions: Count = key(7, "of LFDA")
    typical: Chance = key(0.7, "the similarity of two typical parts of the object")


class Flow(Section):
    least_chance: Chance = key(0.5, "a path takes only superpixels this likely")
    entrance_radius: Radius = key(1.5, "how far from a point a path may start, as a share of the longer side")
    transition_radius: Radius = key(0.05, "how far it may move between frames, likewise")
    whole_pieces: bool = key(True, "paths start only on the piece under a point, and keep the pieces they cover whole")
    run_on: Part = key(0.6, "multiplies the chances in frames well past the first or last point; 1 leaves them")


class Refitting(Section):
    most: Count = key(3, "refitting stops after this many rounds")
    least_growth: Weight = key(0.03, "or once a round adds no more than this share of area")
    sure_parts: bool = key(True, "refit on sure object against sure background, not on paths against all else")


class Edges(Section):
    iterations: CountOrZero = key(3, "of the CRF; 0 keeps the superpixels' edges")
    smooth_weight: Weight = key(1.0, "of its smoothness kernel")
    colour_weight: Weight = key(1.0, "of its appearance kernel")
    colour_reach: Positive = key(1.5, "of its appearance kernel, in superpixel widths")
    colour_difference: Positive = key(13.0, "of its appearance kernel, in 8-bit levels")


class Tracking(Section):
    frames: FrameSize = FrameSize()
    superpixels: Slic = Slic()
    features: Descriptors = Descriptors()
    object_model: ObjectModel = ObjectModel()
    similarity: Similarity = Similarity()
    graph: Flow = Flow()
    rounds: Refitting = Refitting()
    edges: Edges = Edges()
