from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from series import shots_of, soil, straight, visit

from milcam.masks.corrections import Correction
from milcam.turnover import simulation
from milcam.turnover.alignment import matched_pairs, placements
from milcam.turnover.lines import STEP, Runs
from milcam.turnover.measures import intervals, roots
from milcam.turnover.texture import moved, texture
from milcam.turnover.window import follow, helped_mask

ALWAYS = straight((60, 200), (280, 215), [1, 1, 1, 1])


def changes(history, column):
    return [row[f"{column}_px"] for row in intervals(history, None)]


def spans(history):
    return sorted((root["sightings"][0]["visit"], root["sightings"][-1]["visit"]) for root in roots(history, None))


def odds(*layers):
    """Plain soil, with each mask at its level."""
    return np.max([np.where(mask, level, -6) for mask, level in layers], axis=0).astype(np.float32)


def test_a_turned_and_stretched_scan_is_placed_within_a_pixel():
    ground, corners = soil(1, (700, 1000)), np.array([[0.0, 0], [900, 0], [0, 600], [900, 600]])
    truths = [np.array([[1.0, 0, 50], [0, 1, 50]]), np.array([[1.02, -0.025, 80], [0.025, 0.99, 20]])]
    images = [cv2.warpAffine(ground, own, (900, 600), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP) for own in truths]
    shots = [simulation.Shot(0, image, np.zeros((600, 900), bool), None) for image in images]
    frame = follow(list(map(visit, shots)), 2).placed[1].onto_frame
    assert np.abs(moved(corners, frame) - (moved(corners, truths[1]) - 50)).max() < 1


@pytest.mark.parametrize("stranger", [0, 2])
def test_another_scene_is_left_out_and_breaks_no_chain(stranger):
    shots = shots_of([ALWAYS])
    shots[stranger] = shots_of([straight((50, 50), (200, 150), [1])], seed=5)[0]
    history = follow(list(map(visit, shots)), 2)
    assert list(history.left_out) == [stranger]
    assert changes(history, "produced") == changes(history, "lost") == [0, 0]


def test_a_long_series_needs_few_pairs_and_outlasts_a_long_run_of_poor_pictures():
    shots = shots_of([straight((0, 0), (9, 9), [0] * 20)])
    textures = [texture(shot.image, ~shot.mask) for shot in shots]
    assert len(matched_pairs(textures)) < 4 * len(shots)
    placed = placements(matched_pairs([*textures[:8], *[0 * textures[0]] * 13, *textures[8:]]), 1)
    corners = [np.linalg.solve(shots[0].onto_soil, shot.onto_soil)[:2, 2] for shot in shots]
    assert np.abs([own.onto_frame[:2, 2] for own in placed.values()] - np.array(corners)).max() < 1


def test_doubtful_soil_with_wholly_other_roots_is_another_scene_and_the_same_soil_is_not():
    first = [straight((30, y), (310, y + 10), [1, 0, 0]) for y in (40, 90)]
    shots = shots_of([*first, *(straight((x, 30), (x + 20, 230), [0, 1, 1]) for x in (100, 250))])
    assert not follow(list(map(visit, shots)), 2).left_out
    shots[0].image = cv2.addWeighted(shots[0].image, 0.25, soil(9, shots[0].mask.shape), 0.75, 0)
    assert "shares no root" in follow(list(map(visit, shots)), 2).left_out[0]


def test_random_histories_are_recovered_from_masks():
    found, truth, dated = np.zeros(2), np.zeros(2), []
    for seed in range(5):
        drawn, times = simulation.random_roots(np.random.default_rng(seed), (260, 340), 6, 6, 5), [0, 1, 3, 4, 5]
        simulation.hide_one(drawn, times)
        shots = shots_of(drawn, times, seed)
        history = follow(list(map(visit, shots)), 2)
        found += [sum(changes(history, column)) for column in ("produced", "lost")]
        for row in (simulation.true_changes(drawn, *pair) for pair in pairwise(shots)):
            truth += row["produced_px"], row["lost_px"]
        dated += simulation.rightly_dated(drawn, shots, list(roots(history, None)))
    assert found == pytest.approx(truth, rel=0.05)
    assert np.mean(dated) >= 0.95


def test_growth_continues_a_root_and_a_branch_is_another():
    parent, branch = straight((50, 60), (290, 80), [0.5, 0.75, 1, 0.5]), straight((110, 65), (130, 200), [0, 1, 1, 0])
    history = follow(list(map(visit, shots_of([parent, branch]))), 2)
    first, second = roots(history, None)
    assert [own["length_px"] for own in first["sightings"]] == pytest.approx([120, 180, 240, 120], abs=6)
    assert first["sightings"][0]["diameter_px"] == pytest.approx(7, abs=1)
    assert [(root["absent_before"], root["absent_after"]) for root in (first, second)] == [(None, None), (0, 3)]
    assert changes(history, "lost") == pytest.approx([0, 0, 120 + 136], abs=8)


def test_a_short_absence_is_bridged_and_a_long_one_makes_two_roots():
    visits = list(map(visit, shots_of([straight((60, 60), (260, 90), [1, 0, 0, 1])])))
    bridged, parted = follow(visits, 2), follow(visits, 1)
    assert spans(bridged) == [(0, 3)] and not any(changes(bridged, "lost"))
    assert helped_mask(bridged, 1, visits[1]).sum() == pytest.approx(visits[0].mask.sum(), rel=0.15)
    assert spans(parted) == [(0, 0), (3, 3)]
    assert changes(parted, "lost")[0] == changes(parted, "produced")[2] == pytest.approx(202, abs=6)


def test_what_one_visit_cannot_see_is_no_change():
    shots = shots_of([straight((60, 60), (260, 70), [1, 1]), straight((60, 200), (260, 190), [0, 1])])
    below = np.indices(shots[0].mask.shape)[0] > 120
    taped = follow([visit(shots[0]), visit(shots[1], mask=shots[1].mask & below, visible=below)], 2)
    (row,) = intervals(taped, (0.1, 0.2))
    assert row["lost_px"] == 0 and row["produced_mm"] == pytest.approx(20.1, abs=0.6)
    assert 0.4 < row["shared_area_px2"] / below.size < 0.5
    assert [root["absent_after"] for root in roots(taped, None)] == [None, None]


@pytest.mark.parametrize("sign", ["line", "image", "patch", "none"])
def test_a_faded_root_is_found_again_only_where_the_model_or_the_image_shows_a_line(sign):
    shots, sure = (shots_of([ALWAYS, straight((60, 60), (260, 90), own)]) for own in ([1, 1, 1, 1], [1, 1, 0, 0]))
    visits = []
    for shot, own in zip(shots, sure, strict=True):
        hint = {"line": shot.mask, "patch": np.indices(shot.mask.shape)[0] < 105}.get(sign, own.mask)
        visits.append(visit(shot if sign == "image" else own, mask=own.mask, log_odds=odds((own.mask, 5), (hint, -2))))
    history = follow(visits, 2)
    helped = helped_mask(history, 3, visits[3])
    if sign in ("patch", "none"):
        assert spans(history) == [(0, 1), (0, 3)] and helped is None
    else:
        assert spans(history) == [(0, 3), (0, 3)]
        assert (helped & shots[3].mask).sum() > 0.85 * (helped | shots[3].mask).sum()


@pytest.mark.parametrize(("is_real", "level"), [(False, -1), (True, -1), (False, 5)])
def test_what_no_photograph_shows_is_not_spread_over_the_season(is_real, level):
    shots, clean = shots_of([ALWAYS, straight((100, 80), (150, 85), [1, 0, 1, 0])]), shots_of([ALWAYS])
    visits = [
        visit(shot if is_real else own, mask=shot.mask, log_odds=odds((own.mask, 5), (shot.mask, level)))
        for shot, own in zip(shots, clean, strict=True)
    ]
    assert spans(follow(visits, 2)) == [(0, 2)] * is_real + [(0, 3)]


def test_a_passing_drop_goes_unless_a_person_drew_it():
    shots, clean = shots_of([ALWAYS, straight((100, 80), (125, 85), [0, 1, 0, 0])]), shots_of([ALWAYS])
    visits = [visit(shot, log_odds=odds((shot.mask, 3))) for shot in shots]
    history = follow(visits, 2)
    assert spans(history) == [(0, 3)] and np.array_equal(helped_mask(history, 1, visits[1]), clean[1].mask)
    visits[1].strokes = Correction(shots[1].mask & ~clean[1].mask, np.zeros_like(clean[1].mask))
    assert spans(follow(visits, 2)) == spans(follow(list(map(visit, shots)), 2)) == [(0, 3), (1, 1)]


def test_soil_that_a_person_marked_stays_soil():
    shots = shots_of([ALWAYS])
    visits, nothing = [visit(shot, log_odds=odds((shot.mask, 3))) for shot in shots], np.zeros_like(shots[0].mask)
    for time in (1, 3):
        visits[time] = visit(
            shots[time], mask=nothing, log_odds=visits[time].log_odds, strokes=Correction(nothing, ~nothing)
        )
    history = follow(visits, 2)
    assert not helped_mask(history, 1, visits[1]).any()
    assert changes(history, "standing") == pytest.approx([0, 220, 0], abs=6)
    assert changes(history, "lost") == pytest.approx([0, 0, 220], abs=6)


@pytest.mark.parametrize("seeds", [[0], [0, 0], [0, 1]])
def test_windows_without_roots_or_without_a_second_visit(seeds):
    shots = [shots_of([straight((0, 0), (9, 9), [0])], seed=seed)[0] for seed in seeds]
    history = follow([visit(shot, log_odds=odds((shot.mask, 3))) for shot in shots], 2)
    assert len(history.placed) == (0 if seeds == [0, 1] else len(seeds))
    assert changes(history, "standing") == [0] * (seeds == [0, 0]) and not spans(history)


@given(st.lists(st.text("01", min_size=1, max_size=12), max_size=4), st.integers(0, 5), st.integers(0, 5))
def test_short_runs_go_as_a_reading_of_each_line_says(lines, at_ends, inside):
    def kept(line):
        runs = line.split("0")
        least = [0] if len(runs) == 1 else [at_ends, *[inside] * (len(runs) - 2), at_ends]
        return "0".join(run if len(run) >= size else "0" * len(run) for run, size in zip(runs, least, strict=True))

    runs, flags = Runs(np.repeat(np.arange(len(lines)), list(map(len, lines)))), np.array([*"".join(lines)]) == "1"
    cleaned = runs.without_short(flags, at_ends * STEP, inside * STEP)
    assert "".join("01"[int(flag)] for flag in cleaned) == "".join(map(kept, lines))
