"""Group means and errors against calculations by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from milcam.errors import InputError
from milcam.io.files import read_table
from milcam.predict.groups import require_columns, with_classes
from milcam.predict.summary import summarise
from milcam.report.profiles import write_profiles

MEAN, MATCHED = "length_per_area_px_per_px2", "matched_length_per_area_px_per_px2"
MAY, JUNE, JULY = "2024-05-01", "2024-06-01", "2024-07-01"


def image(tube, window, date, length, area=100, **more):
    place = {"image": f"{tube}/{window}/{date}", "tube": str(tube), "window": str(window), "date": date}
    return place | {"length_px": length, "visible_area_px2": area, "length_mm": None} | more


UNBALANCED = [
    image(1, 1, MAY, 10, crop="maize"),
    image(1, 2, MAY, 30, crop="maize"),
    image(1, 1, JUNE, 50, area=50, crop="maize"),
    image(1, 2, JUNE, 50, crop="maize"),
    image(2, 1, MAY, 10, crop="maize"),
    image(10, 1, JUNE, 100, crop="maize"),
    image(3, 1, JUNE, 0, crop="oat"),
]


def test_the_tube_is_the_replicate():
    maize, oat = summarise(UNBALANCED, ["crop"])
    # The tubes hold 140/350, 10/100 and 100/100. Pooling the images would give 250/550.
    assert [maize[column] for column in ("crop", "images", "windows", "tubes", "length_px")] == ["maize", 6, 4, 3, 250]
    assert maize[MEAN] == pytest.approx(0.5)
    assert maize[f"{MEAN}_se"] == pytest.approx(math.sqrt((0.1**2 + 0.4**2 + 0.5**2) / 2 / 3))
    assert (oat[MEAN], oat[f"{MEAN}_se"], oat["length_mm"]) == (0, None, None)


def test_each_date_has_its_own_tubes():
    may, june, _ = summarise(UNBALANCED, ["crop", "date"])
    assert (may["tubes"], may[MEAN], may[f"{MEAN}_se"]) == pytest.approx((2, 0.15, 0.05))
    assert (june["tubes"], june[MEAN], june[f"{MEAN}_se"]) == pytest.approx((2, 5 / 6, 1 / 6))


def test_no_columns_give_one_row_and_a_groups_own_columns_come_along():
    (row,) = summarise(UNBALANCED, [], ["crop"])
    assert (row["tubes"], row["length_px"], "crop" in row) == (4, 250, False)
    rows = summarise(UNBALANCED, ["tube"], ["crop", "date"], further=lambda own: {"first": own[0]["date"]})
    assert [(row["tube"], row["crop"]) for row in rows] == [
        ("1", "maize"),
        ("2", "maize"),
        ("3", "oat"),
        ("10", "maize"),
    ]
    assert ("date" in rows[0], rows[-1]["first"]) == (False, JUNE)
    with pytest.raises(InputError, match=r"no image has a Treatment.*crop"):
        require_columns(UNBALANCED, ["Treatment"])


def test_one_tube_number_in_two_experiments_is_two_tubes():
    rows = [image(1, 1, MAY, 10, experiment=name) for name in ("north", "NORTH", "south")]
    assert summarise(rows, [])[0]["tubes"] == 2


def test_millimetres_need_a_scale_on_every_image_of_the_group():
    rows = [image(tube, 1, MAY, 10, length_mm=tube, visible_area_mm2=4, crop="a") for tube in (1, 2)]
    scaled, mixed = summarise([*rows, rows[0] | {"crop": "b"}, image(3, 1, MAY, 10, crop="b")], ["crop"])
    assert (scaled["length_mm"], scaled["length_per_area_mm_per_mm2"], mixed["length_mm"]) == (3, 0.375, None)


def test_a_visit_is_compared_with_the_fullest_on_the_windows_that_both_have():
    lengths = {(1, 1): (10, 20, 30), (1, 2): (20, 60, None), (2, 1): (5, 20, 50), (3, 1): (None, 120, None)}
    rows = [
        image(*place, date, length)
        for place, own in lengths.items()
        for date, length in zip((MAY, JUNE, JULY), own, strict=True)
        if length
    ]
    may, june, july = summarise(rows, ["date"])
    assert [(row["matched_to"], row["matched_windows"]) for row in (may, june, july)] == [
        (JUNE, 3),
        (JUNE, 4),
        (JUNE, 2),
    ]
    assert (june[MATCHED], june[f"{MATCHED}_se"]) == pytest.approx((0.6, math.sqrt((0.04 + 0.16 + 0.36) / 2 / 3)))
    # Tubes 1 and 2 hold 0.15 and 0.05 in May, a third of their 0.4 and 0.2 in June.
    assert (may[MEAN], may[MATCHED], may[f"{MATCHED}_se"]) == pytest.approx((0.1, 0.6 / 3, 0.05))
    # July's two windows have each gained, by 0.2 on average, though its plain mean is below June's.
    assert (july[MEAN], july[MATCHED], july[f"{MATCHED}_se"]) == pytest.approx((0.4, 0.8, 0.1))


def test_adding_bare_windows_is_no_decline():
    rows = [image(1, window, date, 40) for window in range(4) for date in (MAY, JUNE)]
    may, june = summarise([*rows, *(image(1, window, JUNE, 0) for window in range(4, 8))], ["date"])
    assert (may[MEAN], june[MEAN]) == (0.4, 0.2)
    assert may[MATCHED] == pytest.approx(june[MATCHED])


def test_visits_that_share_few_windows_are_not_compared():
    rows = [image(1, window, MAY, 10) for window in range(4)] + [image(1, window, JUNE, 90) for window in range(3, 7)]
    points = [(row["matched_to"], row["matched_windows"], row[MATCHED]) for row in summarise(rows, ["date"])]
    assert points == [(MAY, 4, 0.1), (JUNE, 4, 0.9)]


@given(st.integers(0, 1000))
def test_a_change_that_is_the_same_everywhere_is_recovered_whatever_was_missed(seed):
    rng = np.random.default_rng(seed)
    levels, changes = rng.uniform(1, 50, (3, 4)), {MAY: (0.5, 0), JUNE: (1, 0), JULY: (1, 20)}
    rows = [
        image(tube, window, date, times * level + plus)
        for (tube, window), level in np.ndenumerate(levels)
        for date, (times, plus) in changes.items()
        if date == JUNE or window == tube == 0 or (window < 3 and rng.random() < 0.6)
    ]
    expected = [(times * levels.mean() + plus) / 100 for times, plus in changes.values()]
    assert [row[MATCHED] for row in summarise(rows, ["date"])] == pytest.approx(expected)


def test_depth_classes():
    def classes(depths, edges=()):
        rows = with_classes([image(1, 1, MAY, 0, depth_cm=depth) for depth in depths], edges)
        return [row["depth_class"] for row in summarise(rows, ["depth_class"])]

    assert classes([120, 19.9, 20, -3]) == ["above ground", "0 to 20 cm", "20 to 40 cm", "120 to 140 cm"]
    assert classes([5, 10, 99, None], [10, 30]) == ["0 to 10 cm", "10 to 30 cm", "30 cm or more", None]
    assert with_classes([image(1, 37, MAY, 0)])[0]["depth_class"] == "windows 35 to 39"
    with pytest.raises(InputError, match="window_pitch_mm"):
        classes([None], [10])


def test_a_round_of_the_tubes_is_one_campaign_and_a_long_pause_ends_a_season():
    visits = [(1, "2023-12-30"), (2, "2024-01-02"), (1, "2024-01-03"), (3, "2024-01-10"), (1, "2024-11-01")]
    rows = with_classes([image(tube, 1, date, 0) for tube, date in visits])
    assert [row["campaign"][5:] for row in rows] == ["12-30", "12-30", "01-03", "01-10", "11-01"]
    assert [row["season"] for row in rows] == ["2023"] * 4 + ["2024"]


@pytest.mark.parametrize("by", [["crop"], ["crop", "depth_class"]])
def test_figures_are_saved_with_their_values_and_an_audits_interval(tmp_path, by):
    def audited(own):
        total = sum(row["length_px"] for row in own)
        return {"audited_length_px": total + 10, "audited_length_px_low": total, "audited_length_px_high": total + 30}

    rows = with_classes([row | {"crop": f"${row['crop']}_{{$"} for row in UNBALANCED])
    profiles = write_profiles(rows, by, lambda columns: summarise(rows, columns, ["season"], audited), tmp_path)
    assert set(profiles) == {"summary", "depth_profile", "time_course"}
    assert (tmp_path / "time_course.pdf").read_bytes().startswith(b"%PDF")
    assert all(text in (tmp_path / "summary.svg").read_text() for text in ("$maize_{$", "95 % interval"))
    oat = read_table(tmp_path / "summary.tsv")[-1]
    assert (oat["audited_per_area"], oat["audited_per_area_high"]) == ("0.1", "0.3")
    assert profiles["summary"].figure.axes[0].get_xlim()[1] > max(row[MEAN] for row in profiles["summary"].values)
