import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from milcam.lessons.ageing import age
from milcam.lessons.doubt import DOUBTFUL, ROOT, SOIL, with_doubt
from milcam.masks import finding
from milcam.masks.finding import crests, find_roots
from milcam.masks.operating_point import LADDER, USUAL_EVEN, fit_threshold, hedged, length_per_pixel
from milcam.masks.widths import redrawn
from milcam.stages.season import unlabelled_images
from milcam.study.manifest import Region, Sample, Study

ROWS = np.arange(60)[:, None]


def ridge(row, crest, columns=slice(None)):
    """Log-odds that fall by one a row from the crest, down to plain soil."""
    logits = np.full((60, 200), -6, np.float32)
    logits[:, columns] = np.maximum(crest - abs(ROWS - row), -6)
    return logits


def band(rows, level=200, ground=90):
    image = np.random.default_rng(0).normal(ground, 8, (60, 200, 3))
    image[rows] += level - ground
    return image.clip(0, 255).astype(np.uint8)


def test_a_low_threshold_finds_a_faint_root_and_does_not_swell_a_clear_one():
    logits = np.maximum(ridge(15, 4), ridge(45, -0.2))
    assert np.flatnonzero(crests(logits, 8, 0.5)[:, 100]).tolist() == [*range(12, 19)]
    assert np.flatnonzero(crests(logits, 8, -2)[:, 100]).tolist() == [*range(12, 19), 44, 45, 46]


@given(st.integers(0, 1000))
def test_blocks_leave_no_seams(seed):
    logits = np.random.default_rng(seed).normal(-1, 2, (50, 70)).astype(np.float32)
    whole = crests(logits, 4, -2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finding, "BLOCK", 16)
        assert np.array_equal(crests(logits, 4, -2), whole)


def test_a_short_clear_root_is_kept_and_a_long_unsure_line_is_not():
    found = find_roots(np.maximum(ridge(15, 7, slice(20, 40)), ridge(45, 0.5)), 4, -1)
    assert found[15, 20:40].all()
    assert not found[30:].any()


def test_each_rung_counts_the_length_of_the_roots_that_it_finds():
    lengths = length_per_pixel([ridge(30, 9), ridge(30, 0)], [1, 1], 4) * 2 * 60 * 200
    assert lengths[[0, -1]] == pytest.approx([200, 400], rel=0.02)


@pytest.mark.parametrize("last_clean", [1.0, -0.5, -2.5])
@pytest.mark.parametrize("missed_by_the_labeller", [0, 0.3])
def test_the_threshold_falls_until_soil_bags_fill(last_clean, missed_by_the_labeller):
    root, soil = 2.5 - LADDER, missed_by_the_labeller + (last_clean - LADDER).clip(0)
    assert fit_threshold(root, soil, 2.5) == pytest.approx(last_clean, abs=0.05)


def test_with_nothing_found_the_threshold_is_the_usual_one():
    assert fit_threshold(0 * LADDER, 0 * LADDER, 2.5) == USUAL_EVEN


@pytest.mark.parametrize("level", [200, 40])
@pytest.mark.parametrize("claimed", [9, 15, 21])
def test_the_image_sets_the_width_whatever_the_mask_claims(level, claimed):
    mask = np.broadcast_to(abs(ROWS - 30) <= claimed // 2, (60, 200)).copy()
    assert redrawn(band(slice(26, 35), level), mask, 8)[:, 100].sum() == pytest.approx(9, abs=2)


def test_what_nearly_passed_is_not_taught_as_soil():
    logits = np.maximum(ridge(15, 4), ridge(45, -1.5))
    labels = with_doubt(band(slice(12, 19)), logits, logits > 0.5, -1, 4)
    assert labels[[15, 20, 30, 45], 100].tolist() == [ROOT, SOIL, SOIL, DOUBTFUL]


def test_ageing_fades_roots_and_leaves_the_soil_alone():
    torch.manual_seed(0)
    crops, soil = (
        torch.from_numpy(band(rows)[:, :60]).permute(2, 0, 1).repeat(16, 1, 1, 1) / 255
        for rows in (slice(28, 33), slice(0))
    )
    masks = (crops[:, 1] > 0.6).float()
    aged = age(crops, masks, torch.ones_like(masks), soil, share=1)
    assert torch.equal(aged[:, :, :20], crops[:, :, :20])
    assert 100 < 255 * aged[:, :, 30].mean() < 180


def test_the_season_takes_visits_in_turn_and_no_image_whose_labels_teach():
    samples = [
        Sample(f"{n}.jpg", None, "", str(n), split="train" if n < 10 else "test", details=(("tube", str(n // 20)),))
        for n in range(43)
    ]
    regions = {sample.name: [Region(None, False, "")] * (sample.name != "0") for sample in samples}
    chosen = unlabelled_images(Study(samples, regions))
    assert {sample.name for sample in chosen} == {"0", *map(str, range(10, 43))}
    assert sorted(sample.detail("tube") for sample in chosen[:9]) == list("000111222")


def test_few_soil_tiles_keep_the_threshold_near_the_usual_one():
    assert [hedged(-3.0, tiles) for tiles in (0, 16, 10**9)] == pytest.approx([USUAL_EVEN, (USUAL_EVEN - 3) / 2, -3])
