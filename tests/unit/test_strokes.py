"""Clicks, drags and brush strokes, against shapes whose right answer is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from milcam.masks.strokes import add_root, brush, remove_piece

SHAPE = (200, 260)
PLACES = st.tuples(st.floats(-30, 290), st.floats(-30, 230))


def painted(stroke):
    root, soil = np.zeros((2, *SHAPE), bool)
    stroke.paint(root, soil)
    return root, soil


@pytest.mark.parametrize("width", [4, 9, 24])
@pytest.mark.parametrize("shade", [60, -60])
def test_a_shaky_drag_finds_the_roots_course_and_width(width, shade):
    rows, columns = np.indices(SHAPE)
    root = np.abs(np.hypot(columns - 130, rows - 300) - 220) < width / 2
    noise = np.random.default_rng(0).normal(0, 12, (*SHAPE, 3))
    image = (120 + noise + shade * ndimage.gaussian_filter(root * 1.0, 0.7)[..., None]).clip(0, 255).astype(np.uint8)
    xs = np.arange(0, 261, 10)
    drag = np.stack([xs, 300 - np.sqrt(220**2 - (xs - 130) ** 2) + 3 * np.sin(xs / 25)], axis=1)
    found = painted(add_root(image, drag))[0]
    assert (found & root).sum() / (found | root).sum() > 0.75
    assert ndimage.label(found)[1] == 1


@given(st.lists(PLACES, min_size=1, max_size=3), st.floats(1, 20))
def test_the_brush_covers_what_lies_within_its_radius(points, radius):
    dense = np.vstack([np.linspace(a, b, 400) for a, b in zip(points, [*points[1:], points[-1]], strict=True)])
    pixels = np.argwhere(np.ones(SHAPE))[::53]
    distances = np.linalg.norm(pixels[:, None, ::-1] - dense, axis=2).min(axis=1)
    root, soil = painted(brush(SHAPE, points, radius, is_root=False))
    assert soil[*pixels[distances < radius - 1e-6].T].all()
    assert not soil[*pixels[distances > radius + 0.6].T].any()
    assert not root.any()
    assert add_root(np.zeros((*SHAPE, 3), np.uint8), points).root.ndim == 2


@given(st.integers(0, 10**6), PLACES)
def test_a_click_removes_one_whole_piece_and_no_other(seed, point):
    mask = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=SHAPE), 2) > 0.15
    pixels = np.argwhere(mask)
    distances = np.linalg.norm(pixels[:, ::-1] - point, axis=1)
    stroke = remove_piece(mask, point, reach=5)
    assert (stroke is None) == (distances.min() > 5)
    if stroke:
        pieces = ndimage.label(mask, np.ones((3, 3)))[0]
        assert np.array_equal(painted(stroke)[1] & mask, pieces == pieces[*pixels[distances.argmin()]])


def test_a_short_drag_paints_no_blob():
    patch = np.hypot(*(np.indices((200, 200)) - 100)) < 35
    image = np.repeat((80 + 60 * patch).astype(np.uint8)[..., None], 3, axis=2)
    assert add_root(image, [(94, 100), (106, 100)]).root.any(axis=1).sum() <= 7
