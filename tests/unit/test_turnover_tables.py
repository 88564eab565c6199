import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import CensoredData, ecdf

from milcam.errors import InputError
from milcam.study.manifest import Sample
from milcam.study.tracings import read_traced_lengths
from milcam.turnover.rates import summarise
from milcam.turnover.rootfly import write_rootfly
from milcam.turnover.series import into_series, with_masks
from milcam.turnover.survival import lifespan, survival_curve
from milcam.turnover.tables import gathered

DAYS = ("2024-05-01", "2024-05-11", "2024-05-31")


def sample(name, folder=Path(), **details):
    return Sample(name, folder / name, "sheet", Path(name).stem, details=tuple(details.items()))


def season(tubes=("1", "2")):
    return [sample(f"{tube}-{day}.jpg", tube=tube, window="4", date=day) for tube in tubes for day in DAYS]


def in_both_units(**sizes):
    return {f"{name}_{unit}": size * factor for name, size in sizes.items() for unit, factor in (("px", 10), ("mm", 1))}


def window(samples, produced):
    """One root stays, and one of this length is there at the second visit alone."""
    areas = {"shared_area_px2": 10_000, "shared_area_mm2": 100}
    steps = [(20, 20 + produced, produced, 0), (20 + produced, 20, 0, produced)]
    sighting = [{"visit": visit, "x": 0, "y": 0} | in_both_units(length=20, diameter=0.5) for visit in range(3)]
    return {
        "visits": [{"name": own.name, "x": 0, "traits": {"length_mm": 1}} for own in samples],
        "intervals": [
            {"earlier": time, "later": time + 1}
            | areas
            | in_both_units(standing_before=a, standing=b, produced=c, lost=d)
            for time, (a, b, c, d) in enumerate(steps)
        ],
        "roots": [
            {"sightings": sighting, "absent_before": None, "absent_after": None},
            {"sightings": [sighting[1] | in_both_units(length=produced)], "absent_before": 0, "absent_after": 2},
        ],
    }


def lengths_in(sheet, samples):
    traced = read_traced_lengths(sheet, samples, has_scale=True)
    return {image: length for image, own in traced.by_tracer.items() for length in own.values()}, traced.unmatched


@pytest.fixture
def tables():
    samples = season()
    details = [{"image": own.image} | dict(own.details) for own in samples]
    return gathered([window(samples[:3], 6), window(samples[3:], 12)], samples, details, [])


def test_rates_are_means_over_tubes(tables):
    (row,) = summarise(tables, [])
    assert row["production_mm_per_mm2_day"] == row["loss_mm_per_mm2_day"] == pytest.approx(9 / 100 / 30)
    assert row["production_mm_per_mm2_day_se"] == pytest.approx(3 / 100 / 30)
    assert row["turnover_per_year"] == pytest.approx(365.25 / 30 * 9 / 24.5)
    assert row["turnover_per_year_se"] == pytest.approx(365.25 / 30 * (12 - 26 * 9 / 24.5) / 24.5)
    assert (row["roots"], row["roots_born"], row["median_lifespan_days"]) == (4, 2, 15)
    assert [own["produced_mm"] for own in summarise(tables, ["tube"])] == [6, 12]


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans()), min_size=1, max_size=12))
def test_survival_is_the_product_limit(lives):
    roots = [{"birth_known": True, "lifespan_days": days, "censored": censored} for days, censored in lives]
    roots.append({"birth_known": False, "lifespan_days": None, "censored": False})
    share, expected = 1.0, {0: 1.0}
    for day in sorted({days for days, _ in lives}):
        expected[day] = share = share * (1 - lives.count((day, False)) / sum(days >= day for days, _ in lives))
    assert {step["days"]: step["survival"] for step in survival_curve(roots)} == pytest.approx(expected)
    assert lifespan(roots)["median_lifespan_days"] == next((day for day in expected if expected[day] < 0.5001), None)


def followed(lifespans, tube):
    return [{"birth_known": True, "lifespan_days": min(d, 60), "censored": d > 60, "tube": tube} for d in lifespans]


def test_one_tube_has_greenwoods_interval():
    days = np.array([5, 5, 12, 20, 33, 33, 47, 70, 80])
    curve = ecdf(CensoredData.right_censored(days.clip(max=60), days > 60)).sf.confidence_interval(method="log-log")
    steps = survival_curve(followed(days, "1"))[1:]
    assert [step["survival_low"] for step in steps] == pytest.approx(curve.low.probabilities)
    assert [step["survival_high"] for step in steps] == pytest.approx(curve.high.probabilities)


def test_the_medians_interval_holds_though_tubes_differ():
    """Lifespans are log-normal about 30 days, within tubes and between them."""
    rng, held = np.random.default_rng(0), {"by tube": [], "as one": []}
    for _ in range(150):
        tubes = np.rint(30 * np.exp(rng.normal(0, 0.5, (8, 1)) + rng.normal(0, 0.5, (8, 25))))
        for way, names in (("by tube", "12345678"), ("as one", "11111111")):
            row = lifespan([root for own in zip(tubes, names, strict=True) for root in followed(*own)])
            held[way].append(row["median_lifespan_days_low"] <= 30 <= (row["median_lifespan_days_high"] or 60))
    assert np.mean(held["by tube"]) > 0.92 and np.mean(held["as one"]) < 0.7


def test_the_rootfly_table_reads_back_as_traced_lengths(tables, tmp_path):
    write_rootfly(tables, sheet := tmp_path / "rootfly.csv")
    header, _, gone, *_ = csv.reader(sheet.read_text().splitlines())
    assert header[14:16] == ["Length 2024-05-11(2)", "Diameter 2024-05-11(2)"]
    assert gone[:10] == ["1", "4", "2", "2", "3", "2024-05-11", "2024-05-31", "20", "6", "0.5"]
    assert list(lengths_in(sheet, season())[0].values()) == [20, 26, 20, 20, 32, 20]


def test_rootfly_sessions_without_dates_go_by_the_cameras_session(tmp_path):
    titles = ",".join(
        f"Length date({n}),Diameter date({n}),Color date({n}),Condition Code date({n})" for n in (1, 2, 3)
    )
    (sheet := tmp_path / "export.csv").write_text(
        f"Tube,Window,RootID,Appeared (session number),Died (session number),Appeared,Died,{titles},\n"
        "007,03,1,2,-,-1/-1/-1,-, , , ,,4.125, 0.3,White,NO_CODE\n"
        "007,03,2,2,-,-1/-1/-1,-, , , ,,1.500, 0.2,White,NO_CODE\n"
        "007,04,1,1,2,-1/-1/-1,-1/-1/-1,3.0, 0.2,White,NO_CODE,3.0, 0.2,Black,NO_CODE\n"
    )
    names = {(w, n): f"e_T007_L00{w}_2024.05.0{n}_101500_00{n}_ab.jpg" for w in "34" for n in "123"}
    samples = [sample(name, tube="7", window=w) for (w, _), name in names.items()]
    expected = {("3", "1"): 0, ("3", "2"): 5.625, ("4", "1"): 3, ("4", "2"): 0}
    assert lengths_in(sheet, samples) == ({names[visit]: length for visit, length in expected.items()}, [])
    with pytest.raises(InputError, match="column session"):
        lengths_in(sheet, season(["7"]))


def test_tron_gives_each_images_last_save_without_its_gone_roots(tmp_path):
    def image(name, day, total, alive):
        return f"{name}|6/2/2024|1|4|{day}|-|-|{total}|{alive}|0.0000|||"

    lines = [
        "RHIZOTron|MeasDate|Tube#|Location#|Date|Undefined|Undefined|TotLength(mm)|AliveLength(mm)|DeadLength(mm)",
        "SampleId|ROOT|RootName|Tube#|Location#|Date|BirthSession|TotLength(mm)",
        "RootName|SEG|Segment#",
        "RootName|AXIS|Order",
        image("1-2024-05-01.jpg", "2024.05.01", 9.0, 9.0),
        "1-2024-05-01.jpg|ROOT|R1|1|4|2024.05.01|1|99.0",
        image("before renaming.jpg", "2024.05.11", 12.5, 10.25),
        image("1-2024-05-01.jpg", "2024.05.01", 7.5, 7.5),
        image("elsewhere.jpg", "2023.01.01", 1.0, 1.0),
    ]
    (sheet := tmp_path / "export.TXT").write_text("\r\n".join(lines).replace("|", "\t"))
    assert lengths_in(sheet, season()) == ({"1-2024-05-01.jpg": 7.5, "1-2024-05-11.jpg": 10.25}, ["elsewhere.jpg"])


def test_a_window_is_its_experiment_in_any_case_its_tube_and_its_number():
    places = [("ME", DAYS[1]), ("other", DAYS[0]), ("me", DAYS[0]), ("me", "")]
    samples = [sample(f"{n}.jpg", experiment=name, tube="2", date=day) for n, (name, day) in enumerate(places)]
    assert [[own.name for own in series] for series in into_series(samples)] == [["2", "0"], ["1"], ["3"]]
    with pytest.raises(InputError, match="two dates"):
        into_series(samples[1:])


def test_one_mask_may_be_linked_under_many_names(tmp_path):
    (tmp_path / "a.png").touch()
    (tmp_path / "b.png").symlink_to("a.png")
    assert [own.mask.name for own in with_masks([sample("a.jpg"), sample("b.jpg")], tmp_path)] == ["a.png", "b.png"]


def test_masks_are_found_by_stem_and_told_apart_by_folder(tmp_path):
    for name in ("may/a.png", "june/a.png", "b.1.TIF", "may/d.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    names = {"may/a.jpg": "may__a", "june/a.jpg": "june__a", "B.1.jpg": "B.1", "c.jpg": "c", "june/d.jpg": "june__d"}
    samples = [Sample(image, Path(image), "sheet", name) for image, name in names.items()]
    masks = [own.mask and own.mask.relative_to(tmp_path).as_posix() for own in with_masks(samples, tmp_path)]
    assert masks == ["may/a.png", "june/a.png", "b.1.TIF", None, None]
    with pytest.raises(InputError, match=r"such as c\.png"):
        with_masks(samples[3:], tmp_path)
