"""Against shapes of known size, drawn from their equations."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import distance_transform_edt, gaussian_filter, label
from skimage.morphology import thin

from milcam.traits.measure import measure
from milcam.traits.outlines import bordered
from milcam.traits.runs import Runs
from milcam.traits.thinning import centre_pixels

SIDE = 480
Y, X = np.mgrid[:SIDE, :SIDE] - (SIDE / 2 - 0.23)


def drawn(*ranges):
    return np.random.default_rng(0).uniform(*np.transpose(ranges), (30, len(ranges))).round(1).tolist()


def frame(degrees, origin=(0, 0)):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = X - origin[0], Y - origin[1]
    return x * cos + y * sin, y * cos - x * sin


def bar(degrees, length, width, round_ends=False, roughness=0):
    along, across = frame(degrees)
    beyond = (np.abs(along) - length / 2).clip(0)
    if round_ends:
        return np.hypot(beyond, across) <= width / 2 + roughness
    return (beyond == 0) & (np.abs(across) <= width / 2 + roughness)


def assert_size(traits, length, width):
    assert traits["length_px"] == pytest.approx(length, rel=0.02)
    for kind in ("mean", "median"):
        assert traits[f"{kind}_diameter_px"] == pytest.approx(width, abs=max(1, 0.05 * width))


@pytest.mark.parametrize("width", [2, 3, 5, 8, 16, 30])
@pytest.mark.parametrize("round_ends", [False, True])
def test_lines_at_every_angle(width, round_ends):
    for degrees in np.arange(0, 180, 7.5):
        traits = measure(bar(degrees, 300, width, round_ends))
        assert_size(traits, 300, width)
        assert (traits["tips"], traits["branch_points"]) == (2, 0)


@pytest.mark.parametrize(("degrees", "width", "radius", "sweep"), drawn((0, 180), (2, 30), (60, 210), (4, 8)))
def test_arcs_and_rings(degrees, width, radius, sweep):
    along, across = frame(degrees)
    mask = (np.abs(np.hypot(X, Y) - radius) <= width / 2) & (np.abs(np.arctan2(across, along)) <= sweep / 2)
    assert_size(measure(mask), radius * min(sweep, math.tau), width)


@pytest.mark.parametrize(("degrees", "width", "fork"), drawn((0, 180), (2, 30), (35, 90)))
def test_branched_shapes(degrees, width, fork):
    mask = bar(degrees, 420, width)
    for place, side in ((-110, 1), (30, -1)):
        origin = place * math.cos(math.radians(degrees)), place * math.sin(math.radians(degrees))
        along, across = frame(degrees + side * fork, origin)
        mask |= (along >= 0) & (along <= 180) & (np.abs(across) <= width / 2)
    traits = measure(mask)
    assert_size(traits, 420 + 2 * 180, width)
    assert (traits["tips"], traits["branch_points"]) == (4, 2)


@pytest.mark.parametrize(("degrees", "width"), drawn((0, 180), (6, 30)))
def test_a_rough_edge_adds_no_length(degrees, width):
    noise = gaussian_filter(np.random.default_rng(0).normal(size=X.shape), 1)
    rough = measure(bar(degrees, 400, width, roughness=0.6 * noise / noise.std()))
    assert rough["length_px"] == pytest.approx(400, rel=0.02)


def test_a_crossing_is_one_branch_point():
    traits = measure(bar(10, 300, 9) | bar(85, 300, 9))
    assert (traits["tips"], traits["branch_points"]) == (4, 1)


def test_a_cylinders_traits_in_millimetres():
    traits = measure(bar(30, 400, 15), mm_per_px=0.05)
    expected = {
        "length_mm": 20,
        "area_mm2": 20 * 0.75,
        "surface_mm2": math.pi * 0.75 * 20,
        "length_mm_diameter_0.5_to_1": 20,
        "length_mm_diameter_1_to_2": 0,
        "length_per_area_mm_per_mm2": 20 / 24**2,
    }
    assert {name: traits[name] for name in expected} == pytest.approx(expected, rel=0.04)
    assert traits["volume_mm3"] == pytest.approx(math.pi * 0.375**2 * 20, rel=0.08)
    assert traits["perimeter_mm"] == pytest.approx(2 * 20.75, rel=0.08)


def test_pixels_need_not_be_square():
    for degrees, length, diameter in ((0, 30, 4.4), (90, 60, 2.2)):
        traits = measure(bar(degrees, 300, 22), mm_per_px=(0.1, 0.2))
        assert (traits["length_mm"], traits["mean_diameter_mm"]) == pytest.approx((length, diameter), rel=0.04)


def test_excluded_pixels_are_neither_root_nor_area():
    traits = measure(bar(0, 400, 6), visible=X < 0)
    assert traits["length_px"] == pytest.approx(200, rel=0.02)
    assert traits["visible_area_px2"] == SIDE**2 / 2


def test_no_roots_is_length_zero_and_no_scale_is_no_millimetres():
    traits = measure(np.zeros((5, 5), np.uint8))
    assert (traits["length_px"], traits["length_mm"], traits["mean_diameter_px"]) == (0, None, None)
    assert [name for name in traits if "mm" in name] == ["length_mm"]


@given(st.integers(0, 1000), st.integers(1, 30), st.floats(0.05, 1))
def test_any_mask_can_be_measured(seed, side, density):
    mask = np.random.default_rng(seed).random((side, 25)) < density
    traits = measure(mask)
    assert traits["area_px2"] == mask.sum()
    assert (traits["length_px"] > 0) == mask.any()
    by_class = [value for name, value in traits.items() if name.startswith("length_px_diameter")]
    assert sum(by_class) == pytest.approx(traits["length_px"])


def test_a_tip_does_not_reach_across_a_gap():
    ring = (np.abs(np.hypot(X, Y) - 100) <= 12) & (np.abs(np.arctan2(Y, X)) <= 3.04)
    assert_size(measure(ring), 608, 24)


@given(st.integers(0, 1000), st.floats(0.3, 3), st.floats(-0.1, 0.1))
def test_skeleton_depths_and_pieces_are_those_of_the_libraries(seed, blur, level):
    mask = gaussian_filter(np.random.default_rng(seed).normal(size=(40, 50)), blur) > level
    mask[20, 20] = True
    assert np.array_equal(centre_pixels(mask), np.nonzero(thin(mask)))
    runs, pixels = Runs(levels := bordered(mask)), np.flatnonzero(levels)
    assert runs.depth_of(pixels) == pytest.approx(distance_transform_edt(levels).ravel()[pixels])
    assert np.array_equal(runs.piece_of(pixels) + 1, label(levels, np.ones((3, 3)))[0].ravel()[pixels])


def test_a_pinhole_makes_no_loop():
    mask = bar(0, 300, 15)
    mask[239:241, 100:400:30] = False
    assert (measure(mask)["branch_points"], measure(mask)["length_px"]) == (0, pytest.approx(300, rel=0.02))
