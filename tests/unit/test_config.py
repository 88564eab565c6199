import pytest
from support import ROOT, SCHEMA, config_with

from milcam.errors import InputError
from milcam.settings.loading import read_yaml, typed_paths
from milcam.wiring import sizing
from milcam.wiring.variants import STAGES, Variants, flattened, sweep_grid

SCHEDULE = {"crop": None, "batch_size": 1, "unit": "epochs", "schedule": "constant", "averaging": 0, "doubted_share": 0}
SCHEDULE |= {"alarms_per_tile": 1}
THE_PAPER = {
    "seed": 0,
    "mixed_precision": False,
    "supervision": "labels",
    "check_share": 0.1,
    "tiling": dict(
        scale=1, root_width=4, dark_share=0, tile_height=720, tile_width=510, classifier_tiles=500, unet_tiles=1500
    ),
    "classifier": SCHEDULE
    | dict(encoder="paper", weights="none", levels=5, width=64, bag_pairs=0, trusted_share=1, rounds=[30])
    | dict(loss=dict(drawn=0, pooled=0, averaged=1), optimizer="sgd", learning_rate=1e-4, momentum=0.8),
    "features": dict(level=1, candidates=3, score_levels=0),
    "bags": dict(per_level=1),
    "milcam": dict(start="bag_labels", standardize=False, epochs=20, batch_size=1)
    | dict(learning_rate=1e-3, momentum=0.5, root_weight=1, least_threshold=0),
    "pseudo_labels": dict(least_threshold=0, least_evidence=0),
    "unet": SCHEDULE
    | dict(start="fresh", drawn_crops=0, root_weight=50, dice_weight=0, threshold=0.9, least_evidence=0)
    | dict(soil_crops=0, brown_share=0, degrade=False)
    | dict(rounds=[10, 1, 1, 1, 1, 1], mask_length=15, optimizer="adam", learning_rate=1e-4, momentum=0.9),
    "crf": dict(iterations=2, threshold=0.5, calibrate=False, certainty=0.7, smooth_distance=3, smooth_weight=3)
    | dict(colour_distance=80, colour_difference=13, colour_weight=10, band=None, least_evidence=0),
    "evaluation": dict(fpr=0.03),
}


def test_the_resolved_paper_config_is_pinned():
    resolved = config_with(ROOT / "config/paper.yaml")
    assert set(STAGES) <= set(THE_PAPER)
    assert {key: resolved[key] for key in THE_PAPER} == THE_PAPER


def test_the_paper_config_inherits_no_stage_setting():
    default, paper = (dict(flattened(read_yaml(ROOT / "config" / name))) for name in ("config.yaml", "paper.yaml"))
    assert {key for key in default if key.split(".")[0] in (*STAGES, "tracking")} <= set(paper)


def test_the_config_page_explains_every_key():
    page = (ROOT / "config/README.md").read_text()
    keys = {key.split(".")[-1] for key, _ in flattened(read_yaml(ROOT / "config/config.yaml"))}
    assert not [key for key in keys if f"`{key}`" not in page and f".{key}`" not in page]


def test_text_from_the_command_line_is_converted_by_the_schema():
    config = config_with(crf={"iterations": "5", "band": "null"}, mixed_precision="false", device="CPU", samples=7)
    assert (config["crf"]["iterations"], config["crf"]["band"]) == (5, None)
    assert (config["mixed_precision"], config["device"], config["samples"]) == (False, "cpu", "7")
    assert typed_paths(["--config", "model=2024_06", "seed=1_0"]) == {"model": "2024_06"}


@pytest.mark.parametrize(
    "change",
    [
        {"colour": 1},
        {"unet": {"epochs": 1}},
        {"tiling": {"scale": "half"}},
        {"seed": 0.5},
        {"features": {"level": 4}},
        {"classifier": {"crop": None}},
    ],
)
def test_unknown_keys_and_bad_values_are_refused(change):
    with pytest.raises(InputError):
        config_with(**change)


def test_variants_share_the_stages_before_their_first_difference():
    variants = Variants(config_with(), SCHEMA)
    grid = sweep_grid({"milcam": {"epochs": ["7"]}, "unet": {"rounds": [[1, 2], [12]]}})
    first, second = map(variants.add, grid)
    assert first != second
    assert variants[first]["unet"]["rounds"] == [1, 2]
    assert variants.up_to(first, "bags") == "main"
    assert variants.up_to(first, "pseudo_labels") == variants.up_to(second, "milcam") == "milcam.epochs-7"


def test_resources_grow_with_the_input_and_on_a_retry():
    paper, default = config_with(ROOT / "config/paper.yaml"), config_with()
    small, large = (sizing.for_training(megabytes, paper, "unet") for megabytes in (100, 3000))
    assert large.runtime(1) > small.runtime(1)
    assert small.mem_mb(1) > sizing.for_training(100, default, "unet").mem_mb(1)
    assert small.mem_mb(2) >= 1.99 * small.mem_mb(1)
    assert small.runtime(2) >= 1.9 * small.runtime(1)
