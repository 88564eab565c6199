"""Agreement with tracings, the review list and the warnings, on seasons made up for the purpose."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from milcam.predict.agreement import compare
from milcam.predict.bias import Pair, bias_statistics
from milcam.predict.findings import find_warnings
from milcam.predict.review import likely_errors, review_rows
from milcam.predict.tables import Measured, Season, visit_rows
from milcam.study.manifest import Sample
from milcam.study.tracings import Tracings

LOOKS = [[100 + step, 80, 60, 5] for step in range(20)]


def image(name, length, split="", is_root=None, details=None, corrected=None, **record):
    lengths = {"length_px": length, "length_mm": None}
    traits = lengths | {"area_px2": record.pop("area", length), "visible_area_px2": 10_000}
    sample = Sample(name, Path(name), "", name, is_root, split, correction=corrected)
    usual = {"own": lengths, "traits": traits, "faint_px": 0, "weak_px": 0, "unfamiliarity": 0.2}
    return Measured(sample, {"image": name, "split": split} | (details or {}), usual | record)


def test_unseen_images_lead_and_masks_stand_in_for_missing_lengths():
    taught = [image(f"t{n}", 10 * n, "train") for n in range(4)]
    unseen = [image(f"u{n}", 5 * n, "test", details={"crop": "ab"[n % 2]}) for n in range(4)]
    masked = image("m", 20, "val", details={"crop": "a"}, traced={"length_px": 40})
    lengths = {f"{kind}{n}": {"x": 10 * n - 1, "y": 10 * n + 1} for kind in "tu" for n in range(4)}
    tracings = Tracings("length_px", lengths | {"failed": {"x": 1}}, True, ["typo"])
    comparison = compare(Season([*taught, *unseen, masked], []), tracings, ["crop"])
    rows = [(row["set"], row["group"], row["images"], round(row["total_bias_percent"])) for row in comparison.agreement]
    assert rows[:3] == [("unseen", "", 5, -50), ("training", "", 4, 0), ("all", "", 9, -31)]
    assert rows[-2:] == [("unseen", "a", 3, -50), ("unseen", "b", 2, -50)]
    assert comparison.agreement[0]["between_tracers_sd"] == pytest.approx(2**0.5)
    assert [(row["tracer"], row["mean_bias"]) for row in comparison.tracers] == [("x", -2), ("y", 2)]
    assert (comparison.images[-1]["traced_from"], comparison.unmatched) == ("mask", ["typo", "failed"])


def test_the_interval_of_the_bias_is_students_over_the_tubes():
    ours, theirs = np.random.default_rng(0).uniform(0, 100, (2, 6, 3))
    pairs = [
        Pair({"image": f"{at}", "tube": str(at[0]), "window": str(at[1])}, ours[at], [theirs[at]])
        for at in np.ndindex(6, 3)
    ]
    row, differences = bias_statistics(pairs), ours - theirs
    expected = stats.ttest_1samp(differences.mean(axis=1), 0).confidence_interval()
    assert (row["mean_bias_low"], row["mean_bias_high"]) == pytest.approx(tuple(expected))
    assert row["agreement_high"] == pytest.approx(differences.mean() + 1.96 * differences.std(ddof=1))
    assert row["r2"] == pytest.approx(stats.linregress(theirs.ravel(), ours.ravel()).rvalue ** 2)
    assert (row["interval_over"], bias_statistics(pairs[:2])["mean_bias_low"]) == ("6 tubes", None)


def test_the_interval_of_the_total_holds_the_true_bias():
    rng, held = np.random.default_rng(0), 0
    for _ in range(300):
        theirs = rng.gamma(2, 50, 25)
        ours = 0.8 * theirs * rng.gamma(16, 1 / 16, 25)
        row = bias_statistics([Pair({"image": str(n)}, ours[n], [theirs[n]]) for n in range(25)])
        held += row["total_bias_percent_low"] < -20 < row["total_bias_percent_high"]
    assert 0.9 < held / 300 < 0.99


def test_each_sign_of_a_wrong_length_ranks_an_image_above_the_plain_ones():
    visits = [{"tube": "1", "window": "1", "date": date} for date in ("2024-05-01", "2024-06-01")]
    suspects = [
        image("faint", 100, faint_px=500),
        image("weak", 100, weak_px=80),
        image("missed", 0, is_root=True),
        image("false", 100, is_root=False),
        image("fallen", 20, details=visits[1]),
        image("strange", 100, unfamiliarity=5),
    ]
    plain = [image("before", 100, details=visits[0]), image("bare", 0), image("root", 100, is_root=True)]
    images = [*plain, *suspects, image("corrected", 100, corrected=Path("c.png"), faint_px=900)]
    rows = review_rows(images, likely_errors(images, LOOKS), 6, Path("review.tsv"))
    assert {row["name"]: row["action"] for row in rows} == {
        each.sample.name: "label" if each.sample.is_root is None else "correct" for each in suspects
    }
    assert rows[0]["reason"] == "faint roots were left out"


def warnings(images):
    season = Season(images, [])
    return find_warnings(season, LOOKS, compare(season, None, ()), (), ())


def test_a_season_unlike_the_training_images_is_said_first():
    usual = [image(f"u{n}", 50, is_root=True, details={"campaign": "2024-05-01"}) for n in range(30)]
    assert warnings(usual) == ([], [])
    empty = [image(f"e{n}", 0, is_root=True, unfamiliarity=4, details={"campaign": "2024-06-01"}) for n in range(20)]
    unlike, flooded, missed = warnings([*usual, *empty, image("flood", 900, area=9000)]).model
    assert unlike.startswith("20 of 51 images are unlike the training images")
    assert flooded.endswith("flood.")
    assert missed.startswith("20 of the 50 images labelled root have an empty mask")
    assert warnings([*usual, *empty[:4]]).model[0].startswith("Most images of 2024-06-01 are unlike")


def test_a_bias_that_differs_between_dates_is_said():
    def visit(date, share):
        return [
            image(f"{date}{n}", share * n + n % 2, "test", details={"campaign": date}, traced={"length_px": n})
            for n in range(50, 56)
        ]

    assert not warnings([*visit("May", 1), *visit("June", 1)]).model
    assert "-49 % for June and +1 % for May" in warnings([*visit("May", 1), *visit("June", 0.5)]).model[-1]


def test_a_windows_row_keeps_the_users_columns_and_its_change():
    def visit(name, length, date, **more):
        return image(name, length, details={"tube": "1", "window": "2", "date": date, "crop": "oat"} | more)

    images = [visit("c", 9, ""), visit("b", 30, "2024-05-11", experiment=""), visit("a", 10, "2024-05-01")]
    rows = [(row["crop"], row["days_since_last"], row["change_px"]) for row in visit_rows(Season(images, []))]
    assert rows == [("oat", None, None), ("oat", 10, 20), ("oat", None, None)]
