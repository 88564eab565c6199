import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import PAPER, config_with

from milcam.example import DARK, PALE, photograph
from milcam.io.boxes import Box, cut_into_tiles
from milcam.io.images import read_image, rescale
from milcam.io.packs import Tiles, as_bags
from milcam.lessons import survey
from milcam.lessons.drawing import draw_roots
from milcam.settings.stages import Tiling
from milcam.stages.tiling import make_tiles, read_for_training, working_scale
from milcam.study.loading import load_study
from milcam.study.manifest import Sample


@given(st.integers(1, 300), st.integers(1, 300), st.integers(32, 100))
def test_tiles_cover_a_region_exactly_once(width, height, most):
    covered = np.zeros((height + 5, width + 3), int)
    for box in cut_into_tiles(Box(3, 5, width, height), most, most):
        assert max(box.width, box.height) <= most
        covered[box.slices] += 1
    assert (covered[5:, 3:] == 1).all()
    assert covered.sum() == width * height


def test_the_papers_scans_are_cut_three_by_five():
    boxes = cut_into_tiles(Box(0, 0, 2550, 2160), 720, 510)
    assert [(box.height, box.width) for box in boxes] == [(720, 510)] * 15


def test_draws_are_balanced_and_a_root_image_stays_one_bag(example, tmp_path):
    settings = Tiling(
        scale=1, root_width=4, dark_share=0, tile_height=64, tile_width=80, classifier_tiles=8, unet_tiles=12
    )
    study = load_study(config_with(samples=str(example / "samples.tsv")))
    make_tiles(study, settings, "labels", 0, 2, tmp_path / "index", tmp_path / "pixels")
    tiles = Tiles(tmp_path / "index", tmp_path / "pixels")
    assert (
        sorted((bag[0].is_root, len(bag)) for bag in as_bags(tiles.for_classifier))
        == [(False, 1)] * 8 + [(True, 4)] * 2
    )
    assert sum(tile.is_root for tile in tiles.for_unet) == 12
    assert {tile.image for tile in tiles.all} <= {sample.image for sample in study.in_split("train")}
    for tile in tiles.all:
        expected = read_image(example / tile.image)[tile.y : tile.y + 64, tile.x : tile.x + 80]
        assert np.array_equal(tiles.pixels.read(tile, top=10, rows=20), expected[10:30])


def test_the_papers_draw_gives_the_classifier_as_many_root_bags_as_soil_bags(example, tmp_path):
    sizes = dict(tile_height=64, tile_width=80, classifier_tiles=8, unet_tiles=12)
    config = config_with(*PAPER, samples=str(example / "samples.tsv"), tiling=sizes)
    make_tiles(load_study(config), config.tiling, "labels", 0, 1, tmp_path / "index", tmp_path / "pixels")
    tiles = Tiles(tmp_path / "index", tmp_path / "pixels")
    bags = sorted((bag[0].is_root, len(bag)) for bag in as_bags(tiles.for_classifier))
    assert bags == [(False, 1)] * 8 + [(True, 4)] * 8
    assert sorted(tile.is_root for tile in tiles.for_unet) == [False] * 12 + [True] * 12


@pytest.mark.parametrize(("zoom", "colour"), [(1, PALE), (3, PALE), (1, DARK)])
def test_the_survey_finds_width_and_polarity(zoom, colour):
    rng = np.random.default_rng(0)
    root, soil = (
        [
            survey.line_strengths(rescale(np.asarray(photograph((128, 128), count, colour, rng)[0]), zoom))
            for _ in range(10)
        ]
        for count in (1, 0)
    )
    look = survey.find_root_look(root, soil, np.ones(10))
    assert 1 / 1.6 < look.width / (4.1 * zoom) < 1.6  # the example's roots are 4.1 px wide on average
    assert (look.dark_share > 0.5) == (colour == DARK)


def test_soil_unlike_the_ground_around_roots_gets_no_weight():
    rng = np.random.default_rng(0)
    soil = np.concatenate([rng.normal(100, 5, (20, 4)), rng.normal(10, 5, (80, 4))])
    assert survey.soil_likeness(rng.normal(100, 5, (30, 4)), soil)[:20].sum() == pytest.approx(1)


@pytest.mark.parametrize(("dark_share", "sign"), [(0, 1), (1, -1)])
def test_drawn_roots_lie_where_their_masks_say(dark_share, sign):
    torch.manual_seed(0)
    crops, masks = draw_roots(torch.full((64, 3, 64, 64), 0.5), 5.0, dark_share)
    change = (crops.mean(dim=1) - 0.5) * sign
    far = torch.nn.functional.max_pool2d(masks, 15, 1, 7) < 0.01
    assert 0.03 < masks.mean() < 0.2
    assert change[masks > 0.9].mean() > 0.03
    assert ((change * far).abs().mean(dim=(1, 2)) < 0.001).float().mean() > 0.7  # a fifth have a haze of hairs


def test_excluded_pixels_never_reach_training(tmp_path):
    photo, tape = np.full((20, 30, 3), 90, np.uint8), np.zeros((20, 30), np.uint8)
    photo[:5], tape[:5] = 255, 255
    Image.fromarray(photo).save(tmp_path / "photo.png")
    Image.fromarray(tape).save(tmp_path / "tape.png")
    assert (read_for_training(Sample("", tmp_path / "photo.png", "", exclude=tmp_path / "tape.png")) == 90).all()


@given(st.floats(4, 48))
def test_roots_are_shrunk_to_a_few_pixels_and_images_not_to_nothing(width):
    assert 3.9 < width * working_scale(width, 5000) < 11.5
    assert 200 * working_scale(10 * width, 200) > 90
