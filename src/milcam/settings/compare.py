"""The `compare` target."""

from typing import Annotated

from pydantic import Field

from milcam.settings.section import Count, EachOnce, Positive, Section, key

Methods = Annotated[tuple[str, ...], EachOnce]


class Attention(Section):
    """What the maps of Table 1 depend on."""

    attention_level: Annotated[int, Field(ge=1, le=5)] = key(
        2, "the encoder level that the gradient methods and Score-CAM look at"
    )
    noisy_copies: Count = key(4, "of the two smoothed methods")
    noise: Positive = key(0.02, "its deviation, as a share of the brightness range")


class Compare(Attention):
    seeds: Annotated[int, Field(ge=1, le=50)] = key(3, "how many runs, counted up from `seed`")
    attention: Methods = key(
        ("cam", "grad_cam", "grad_cam_pp", "smoothgrad", "smooth_grad_cam_pp", "score_cam"),
        "the methods of Table 1; `score_cam` costs more than all the others together",
    )
    classifier_steps: Count = key(
        800, "bags shown to Table 1's own classifier, which is trained unless `classifier.lesson` is `whole_bags`"
    )
    learning_rate: Positive = key(0.0003, "of that classifier")
    baselines: Methods = key(("mi_ace", "mi_svm", "mi_forests"), "the MIL baselines of Table 2")
    superpixel_size: Annotated[int, Field(ge=3)] = key(10, "the baselines' superpixels, in pixels at working scale")
