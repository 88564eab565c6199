from collections import Counter
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from support import ROOT, config_with, sequence_files

from milcam.settings.tracking import Slic
from milcam.track import arrays
from milcam.track.arrays import Stored, appending
from milcam.track.auto_encoder import point_weights
from milcam.track.cutting import write_superpixels
from milcam.track.features import mean_over_superpixels
from milcam.track.graph import Nodes, Points, build_graph
from milcam.track.object_model import Bagging
from milcam.track.paths import Graph, shortest_paths
from milcam.track.rounds import Tracker, pointed_frames
from milcam.track.similarity import lfda
from milcam.track.smoothing import affinities, smoothed
from milcam.track.superpixels import Superpixels

DEFAULT, PAPER = (config_with(*files).tracking for files in ([], [ROOT / "config/paper.yaml"]))
BALANCED = PAPER.object_model.but(positive_share=1, unlabelled_ratio=1, splits="best", calibrate=False)


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """A bright square that drifts over noise: its superpixels, which of them lie on it, and its files."""
    rng, files = default_rng(0), sequence_files(tmp_path_factory.mktemp("scene"))
    truth = np.zeros((12, 48, 64), bool)
    for index in range(12):
        truth[index, 10:34, 8 + 2 * index : 32 + 2 * index] = True
    frames = (rng.integers(0, 12, (12, 48, 64, 3)) + 150 * truth[..., None]).astype(np.uint8)
    write_superpixels(frames, Slic(count=60), 2, files)
    labels = np.load(files.labels).ravel()
    return Superpixels(files), np.bincount(labels, truth.ravel()) > np.bincount(labels) / 2, files


def cheapest_by_brute_force(graph):
    """Each node is unused, entered, or reached by one of its transitions."""
    ways = [[None] for _ in graph.node_costs]
    for node, cost in zip(graph.entrances, graph.entrance_costs, strict=True):
        ways[node].append((None, cost))
    for tail, head, cost in zip(graph.tails, graph.heads, graph.transition_costs, strict=True):
        ways[head].append((tail, cost))
    best = (0.0, (False,) * len(ways))
    for choice in product(*ways):
        tails = [way[0] for way in choice if way and way[0] is not None]
        if len(set(tails)) == len(tails) and all(choice[tail] for tail in tails):
            cost = sum(way[1] + own for way, own in zip(choice, graph.node_costs, strict=True) if way)
            best = min(best, (cost, tuple(map(bool, choice))))
    return best


@given(st.integers(0, 10**6), st.booleans())
def test_the_paths_are_the_cheapest_of_all_disjoint_sets(seed, backward):
    rng = default_rng(seed)
    frame = np.sort(rng.integers(0, 4, rng.integers(0, 9)))
    tails, heads = np.nonzero((frame[:, None] + 1 == frame) & (rng.random((len(frame),) * 2) < 0.6))
    entrances = np.flatnonzero(rng.random(len(frame)) < 0.5)
    nodes, entries, moves = (rng.uniform(-3, 3, len(each)).round(3) for each in (frame, entrances, tails))
    graph = Graph(nodes, entrances, entries, tails, heads, moves)
    graph = graph.backward() if backward else graph
    (on_path, cost), (least, used) = shortest_paths(graph), cheapest_by_brute_force(graph)
    assert cost == pytest.approx(least, abs=1e-6)
    assert tuple(on_path) == used


def test_the_graph_has_exactly_the_edges_of_the_paper(scene):
    superpixels, stretch, labels = scene[0], scene[0].stretch(range(12)), scene[0].labels[:]
    rng = default_rng(1)
    chances, embedded = rng.random(len(superpixels)), rng.normal(0, 0.5, (len(superpixels), 2))
    settings = PAPER.graph.but(entrance_radius=0.2, transition_radius=0.15)
    chances[pointed := labels[3, 24, 16]] = 0.9
    place, members = np.array([[3, 0.5, 0.25]]), Nodes(stretch, chances >= 0.5)
    points = Points(superpixels.under(place), superpixels.position_of(place))
    nodes, graph = members.superpixels, build_graph(members, chances, embedded, points, settings, thin=False)

    def cost(first, second):
        alike = np.clip(np.exp(-np.sum((embedded[first] - embedded[second]) ** 2)), 0.05, 0.95)
        return np.log((1 - alike) / alike)

    likely, frame, centre = np.flatnonzero(chances >= 0.5), stretch.frame, stretch.centre
    overlapping = set(zip(labels[:-1].ravel(), labels[1:].ravel(), strict=True))
    moves = {
        (a, b): cost(a, b)
        for a, b in product(likely, likely)
        if frame[b] == frame[a] + 1 and ((a, b) in overlapping or np.linalg.norm(centre[a] - centre[b]) <= 0.15)
    }
    entries = {b: cost(pointed, b) for b in likely if frame[b] == 3 and np.hypot(*(centre[b] - (24 / 64, 0.25))) <= 0.2}
    pairs = zip(nodes[graph.tails], nodes[graph.heads], strict=True)
    assert dict(zip(pairs, graph.transition_costs, strict=True)) == pytest.approx(moves)
    assert dict(zip(nodes[graph.entrances], graph.entrance_costs, strict=True)) == pytest.approx(entries)
    assert len(entries) > 2


@pytest.mark.parametrize("settings", [DEFAULT.object_model, BALANCED], ids=["default", "balanced"])
def test_the_trees_find_the_object_from_a_few_positives(scene, settings):
    superpixels, is_object, files = scene
    rng = default_rng(0)
    np.save(files.features, (is_object[:, None] + rng.normal(0, 0.1, (len(superpixels), 4))).astype(np.float32))
    positives = rng.choice(np.flatnonzero(is_object), 24, replace=False)
    found = (
        Bagging(superpixels, Stored(files.features), settings.but(trees=50), 2).from_positives(positives, rng) >= 0.5
    )
    assert found[is_object].mean() > 0.85
    assert found[~is_object].mean() < 0.02


def test_smoothing_solves_its_linear_system(scene):
    superpixels, is_object, _ = scene
    weights = affinities(superpixels.stretch(range(12)), default_rng(0).normal(size=(len(superpixels), 3))) * 0.5
    system = np.diag(1 + weights.sum(axis=1)) - weights.toarray()
    assert smoothed(is_object * 1.0, weights) == pytest.approx(np.linalg.solve(system, is_object), abs=1e-3)


def test_lfda_agrees_with_lda_on_two_clouds_and_parts_what_lda_cannot():
    rng, classes = default_rng(0), np.arange(400) % 2
    clouds = rng.normal(size=(400, 3)) * (1, 2, 0.5) + np.outer(classes, (4, 3, 0))
    ours, theirs = lfda(clouds, classes, 150, 1)[:, 0], LinearDiscriminantAnalysis().fit(clouds, classes).coef_[0]
    assert abs(ours @ theirs) / np.linalg.norm(ours) / np.linalg.norm(theirs) > 0.97
    sandwich = rng.normal(size=(400, 3)) + np.outer(classes * rng.choice([-6, 6], 400), (0, 1, 0))
    direction = lfda(sandwich, classes, 5, 1)[:, 0]
    assert abs(direction[1]) / np.linalg.norm(direction) > 0.97


def test_a_descriptor_is_the_mean_of_the_enlarged_maps(scene):
    labels, maps = np.array(scene[0].labels[5]), torch.randn(4, 5, 7, generator=torch.Generator().manual_seed(0))
    enlarged = torch.nn.functional.interpolate(maps[None], labels.shape, mode="bilinear")[0].numpy()
    expected = [enlarged[:, labels == label].mean(axis=1) for label in np.unique(labels)]
    assert mean_over_superpixels(maps.permute(1, 2, 0).numpy(), labels) == pytest.approx(np.array(expected), abs=1e-4)


def test_the_auto_encoder_weighs_by_a_gaussian_around_the_point():
    weights = point_weights(np.array([[0, 10.5 / 40, 20.5 / 100]]), 40, 100, spread=0.3)
    assert weights[10, 50] / weights[10, 20] == pytest.approx(np.exp(-0.5), rel=1e-4)
    assert (point_weights(np.empty((0, 3)), 4, 4, spread=0.3) == 1).all()


@pytest.mark.parametrize(
    ("refits", "kept"),
    [([(0, 0)], 0), ([(0, 8)], 0), ([(50, 90)], 0), ([(0, 38)], 1), ([(0, 60), (0, 5)], 1), ([(0, 60), (0, 62)], 2)],
)
def test_a_refit_that_has_collapsed_is_not_kept(scene, refits, kept):
    numbers = np.arange(len(scene[1]))
    rounds = [(start <= numbers) & (numbers < stop) for start, stop in [(0, 40), *refits]]
    tracker = SimpleNamespace(
        settings=DEFAULT,
        superpixels=scene[0],
        relearned=lambda chances, tracked, index: index,
        doubted=lambda index: index,
        tracked=lambda index, _: rounds[index],
    )
    chances, tracked, count = Tracker.refitted(tracker, 0, rounds[0])
    assert (chances, count) == (kept, kept + 1)
    assert tracked is rounds[kept]


@pytest.mark.parametrize(
    ("step", "expected"), [(1, range(30, 71)), (2, range(26, 75)), (10, range(11, 90)), (40, range(100))]
)
def test_the_sparser_the_points_the_further_a_mask_may_run_on(step, expected):
    places = np.array([[frame, 0.5, 0.5] for frame in range(30, 71, step)])
    assert pointed_frames(places, 100) == expected


def test_a_stretch_holds_the_pairs_that_touch_in_its_frames(scene):
    stretch, labels = scene[0].stretch(range(4, 6), after=1), scene[0].labels[4:7]
    labels -= labels.min()
    beside = [*zip(labels[..., 1:].flat, labels[..., :-1].flat, strict=True)]
    beside += zip(labels[:, 1:].flat, labels[:, :-1].flat, strict=True)
    assert {(a, b): n for a, b, n in stretch.borders} == Counter((min(p), max(p)) for p in beside if p[0] != p[1])
    assert {(a, b): n for a, b, n in stretch.overlaps} == Counter(zip(labels[:-1].flat, labels[1:].flat, strict=True))
    assert np.array_equal(stretch.area, np.bincount(labels.ravel()))


def test_rows_appended_to_a_file_are_read_back_in_any_order(tmp_path, monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK", 700)
    rows, wanted = default_rng(0).random((12_000, 3), np.float32), default_rng(1).integers(0, 12_000, 50)
    with appending(tmp_path / "rows.npy") as append:
        for part in np.split(rows, [1, 9, 100, 100]):
            append(part)
    assert np.array_equal(np.load(tmp_path / "rows.npy"), rows)
    assert np.array_equal(Stored(tmp_path / "rows.npy").rows(wanted), rows[wanted])
