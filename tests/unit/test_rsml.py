"""Root systems of known shape, and the rules of the RSML schema."""

import re
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from milcam.predict.rsml import rsml
from milcam.traits.branching import root_systems
from milcam.traits.tracing import trace

DECIMAL = re.compile(r"-?\d+(\.\d+)?")  # XML's has no exponent


def drawn(*strokes):
    mask = np.zeros((400, 400), np.uint8)
    for start, end, width in strokes:
        cv2.line(mask, start, end, 1, width)
    return trace(mask > 0).lines


def length(points):
    return np.hypot(*np.diff(np.array(points)[:, :2].T)).sum()


def points(root):
    return [[float(point.get(axis)) for axis in "xy"] for point in root.find("geometry/polyline")]


def test_laterals_are_children_of_the_root_that_they_start_on():
    main, left, right = ((200, 20), (200, 380), 11), ((200, 100), (60, 180), 5), ((200, 200), (360, 260), 5)
    lines = drawn(main, left, right, ((280, 230), (290, 330), 3), ((20, 390), (60, 300), 3))
    first, second = ElementTree.fromstring(rsml(lines, "a", "a.jpg", None)).findall("scene/plant/root")
    assert np.array(points(first))[[0, -1]] == pytest.approx(np.array(main[:2]), abs=4)
    lateral, other = first.findall("root")
    assert np.array(points(lateral))[[0, -1]] == pytest.approx(np.array(right[:2]), abs=5)
    assert points(other)[0] in points(first)
    assert [length(points(root)) for root in lateral.findall("root")] == pytest.approx([100], abs=5)
    assert (second.findall("root"), other.findall("root")) == ([], [])


def test_roots_that_cross_are_two_roots():
    roots = root_systems(drawn(((200, 20), (200, 380), 5), ((20, 200), (380, 200), 5)))
    assert [(round(length(root.points), -1), root.laterals) for root in roots] == [(360, []), (360, [])]


@given(st.integers(0, 1000))
def test_any_tracing_is_written_whole_and_as_the_schema_asks(seed):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(60, 80)), 2)
    lines = trace(np.abs(noise) < 0.05).lines
    document = ElementTree.fromstring(rsml(lines, "<a>\x01", "é&.jpg", (1e-7, 1e-7)))
    required = {"version", "unit", "resolution", "last-modified", "software", "user", "file-key"}
    assert required <= {field.tag for field in document.find("metadata")}
    assert DECIMAL.fullmatch(document.findtext("metadata/resolution"))
    assert all(plant.findall("root") for plant in document.find("scene"))
    roots = list(document.iter("root"))
    for root in roots:
        assert [part.tag for part in root] == ["geometry", "functions", *["root"] * (len(root) - 2)]
        samples = root.find("functions/function")
        assert len(samples) == len(points(root)) >= 2
        assert all(DECIMAL.fullmatch(sample.get("value")) and not sample.text for sample in samples)
        assert all(points(lateral)[0] in points(root) for lateral in root.findall("root"))
    assert len({root.get("id") for root in roots}) == len(roots)
    assert sum(length(points(root)) for root in roots) == pytest.approx(sum(map(length, lines)), rel=0.05)


def test_the_schema_has_no_file_for_an_image_with_no_root():
    assert rsml([], "a", "a.jpg", None) is None
