import re
from typing import get_args

import jsonschema
import pytest
import yaml
from support import ROOT, config_with

from milcam.errors import InputError
from milcam.settings.config import Settings
from milcam.settings.loading import declared_keys, from_command_line, read_yaml, resolve
from milcam.settings.reference import reference_files
from milcam.settings.section import Section
from milcam.wiring import sizing
from milcam.wiring.variants import Variants, flattened, sweep_grid

SCHEDULE = {"batch_size": 1, "unit": "epochs", "schedule": "constant", "averaging": 0}
THE_PAPER = {
    "mixed_precision": False,
    "tiling": dict(scale=1, tile_height=720, tile_width=510, classifier_tiles=500, unet_tiles=1500),
    "classifier": SCHEDULE
    | dict(lesson="whole_bags", encoder="paper", levels=5, width=64, rounds=[30])
    | dict(optimizer="sgd", learning_rate=1e-4, momentum=0.8),
    "features": dict(level=1, score_levels=0, untaught=False),
    "bags": dict(per_level=1),
    "milcam": dict(start="bag_labels", standardize=False, epochs=5, batch_size=1)
    | dict(learning_rate=1e-3, momentum=0.5, root_weight=1, least_threshold=0),
    "pseudo_labels": dict(least_threshold=0, least_evidence=0, doubt=False),
    "unet": SCHEDULE
    | dict(lesson="whole_tiles", start="fresh", root_weight=50, dice_weight=0, threshold=0.9, least_evidence=0)
    | dict(rounds=[10, 1, 1, 1, 1, 1], mask_length=15, optimizer="adam", learning_rate=1e-4, momentum=0.9),
    "crf": dict(iterations=2, threshold=0.5, calibrate=False, certainty=0.7, smooth_distance=3, smooth_weight=3)
    | dict(
        colour_distance=80, colour_difference=13, colour_weight=10, band=None, least_evidence=0, follow_crests=False
    ),
    "evaluation": dict(fpr=0.03),
}


def typed(*arguments):
    return resolve(*from_command_line(arguments))


def test_the_resolved_paper_config_is_pinned():
    resolved, published = dict(flattened(config_with(ROOT / "config/paper.yaml").plain())), dict(flattened(THE_PAPER))
    assert {key: resolved[key] for key in published} == published


def test_the_defaults_file_schema_and_manual_are_those_of_the_declared_keys():
    for path, text in reference_files().items():
        assert (ROOT / path).read_text() == text, "Run python -m milcam.settings.reference"
    assert config_with(ROOT / "config/config.yaml") == Settings()
    schema = yaml.safe_load((ROOT / "workflow/schemas/config.schema.yaml").read_text())
    jsonschema.validate(yaml.safe_load((ROOT / "config/paper.yaml").read_text()), schema)


def test_every_key_has_help_and_a_definite_type():
    def parts(kind):
        return [kind, *(part for inner in get_args(kind) for part in parts(inner))]

    for name, field in declared_keys():
        assert field.description or isinstance(field.default, Section), name
        assert not {"typing.Any", "<class 'object'>", "<class 'dict'>"} & set(map(str, parts(field.annotation))), name


def test_values_mean_what_was_typed(tmp_path):
    config = typed("crf={iterations: 5, band: null}", "mixed_precision=false", "device=CPU", "model=2024_06")
    assert (config.crf.iterations, config.crf.band, config.mixed_precision, config.device) == (5, None, False, "cpu")
    assert (config.model.name, typed("images=[a] #1").images.name) == ("2024_06", "[a] #1")
    (tmp_path / "my.yaml").write_text("images: 007\ncrf:\npredict:\n  tube_angle: 045\n  exports: RSML\nseed: 1e1\n")
    config = config_with(tmp_path / "my.yaml")
    assert (config.images.name, config.predict.tube_angle, config.predict.exports) == ("007", 45, ("rsml",))
    assert (config.seed, config.crf) == (10, Settings().crf)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("unet={round: 1}", "Unknown config key unet.round. Did you mean rounds?"),
        ("mm_per_px=1", "Did you mean predict.mm_per_px?"),
        ("tiling={scale: half}", "tiling.scale is 'half'"),
        ("seed=0.5", "seed is 0.5"),
        ("crf=5", "give its keys"),
        ("predict={mm_per_px: .nan}", "predict.mm_per_px"),
        ("predict={mm_per_px: inf}", "finite"),
        ("features={level: 4}", "no level '4'"),
        ("classifier={crop: null}", "`lesson` chooses"),
        ("crf={band: 1, band: 2}", "the key band stands twice"),
    ],
)
def test_a_bad_key_or_value_is_refused_by_name(argument, message):
    with pytest.raises(InputError, match=re.escape(message)):
        typed(argument)


def test_a_repeated_section_is_refused_with_its_line(tmp_path):
    (tmp_path / "my.yaml").write_text("crf:\n  iterations: 5\nseed: 1\ncrf:\n  band: 2\n")
    with pytest.raises(InputError, match="line 4: the key crf stands twice"):
        read_yaml(tmp_path / "my.yaml")


def test_variants_share_the_stages_before_their_first_difference():
    variants = Variants(config_with())
    grid = sweep_grid({"milcam": {"epochs": ["7"]}, "unet": {"rounds": [[1, 2], [12]]}})
    first, second = map(variants.add, grid)
    assert first != second
    assert variants[first].unet.rounds == (1, 2)
    assert variants.up_to(first, "bags") == "main"
    assert variants.up_to(first, "pseudo_labels") == variants.up_to(second, "milcam") == "milcam.epochs-7"


def test_resources_grow_with_the_input_and_on_a_retry():
    paper, default = config_with(ROOT / "config/paper.yaml"), config_with()
    small, large = (sizing.for_training(megabytes, paper, "unet") for megabytes in (100, 3000))
    assert large.runtime(1) > small.runtime(1)
    assert small.mem_mb(1) > sizing.for_training(100, default, "unet").mem_mb(1)
    assert small.mem_mb(2) >= 1.99 * small.mem_mb(1)
    assert small.runtime(2) >= 1.9 * small.runtime(1)
