import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from milcam.audit.estimator import bound_total
from milcam.audit.folder import Folder
from milcam.audit.sample import AuditSample
from milcam.audit.sampling import probabilities, tickets_of, weights_of
from milcam.audit.totals import audited_totals, read_answers
from milcam.audit.units import Unit, load_units, save_units
from milcam.io.boxes import Box
from milcam.predict.parts import part_lengths
from milcam.traits.tracing import trace


def units_of(lengths, visit="", groups=1, box=Box(0, 0, 300, 40)):  # noqa: B008
    return [
        Unit(f"{visit}{n}.jpg", f"{visit}{n}", "", 1, None, box, float(length), (0.5, 0.5), (visit, str(n % groups)))
        for n, length in enumerate(lengths)
    ]


def season(rng, count):
    """Skewed lengths, and a model that finds about 70 % of each and sometimes nothing."""
    true = rng.gamma(0.8, 500, count) * (rng.random(count) < 0.8)
    return true * rng.normal(0.7, 0.15, count).clip(0) * (rng.random(count) < 0.95), true


def drawn_from(units, folder, size, seed=0):
    Folder(folder).ask_for(size)
    return AuditSample(Folder(folder), units, seed)


def keys(sample):
    return [each.unit.key for each in sample.drawn]


def test_the_probabilities_are_how_often_units_are_drawn():
    rng, weights, counted = np.random.default_rng(0), weights_of(np.arange(40.0) ** 2), np.zeros(40)
    for _ in range(4000):
        *drawn, next_one = np.argsort(tickets := tickets_of(weights, rng))[:16]
        counted[drawn] += 1 / probabilities(weights[drawn], tickets[next_one])
    assert counted / 4000 == pytest.approx(1, abs=0.08)
    assert weights[-1] > 1.5 * weights[0] > 0


def test_the_interval_holds_the_truth_and_beats_tracing_alone():
    rng, held, widths, totals = np.random.default_rng(0), [], [], []
    predicted, true = season(rng, 2000)
    for _ in range(400):
        tickets = tickets_of(weights := weights_of(predicted), rng)
        *drawn, next_one = np.argsort(tickets)[:61]
        total, low, high = bound_total(
            predicted, predicted[drawn], true[drawn], probabilities(weights[drawn], tickets[next_one])
        )
        held.append(low <= true.sum() <= high)
        widths.append(high - low)
        totals.append(total)
    assert np.mean(held) >= 0.93
    assert np.mean(totals) == pytest.approx(true.sum(), rel=0.015)
    assert np.mean(widths) < 0.6 * 2 * 2 * 2000 * true.std() / np.sqrt(60)


@given(st.integers(1, 40), st.integers(1, 50), st.integers(0, 99))
def test_a_sample_survives_enlarging_a_new_model_and_a_new_visit(tmp_path_factory, count, size, seed):
    folder, rng = tmp_path_factory.mktemp("audit"), np.random.default_rng(seed)
    sample = drawn_from(units_of(season(rng, count)[0]), folder, size, seed)
    first = keys(sample)
    assert len(first) == min(count, size)
    assert all(0 < each.probability <= 1 for each in sample.drawn)
    remodelled = units_of(season(rng, count)[0])
    assert keys(drawn_from(remodelled, folder, 1, seed + 1)) == first
    sample.enlarge(3)
    assert keys(sample)[: len(first)] == first
    assert len(sample.drawn) == min(count, size + 3)
    later = drawn_from(remodelled + units_of(season(rng, count)[0], "july"), folder, size)
    assert set(keys(sample)) < set(keys(later))
    assert {each.answer for each in sample.drawn} < {each.answer for each in later.drawn}
    assert Folder(folder).drawn_names() == {each.unit.name for each in later.drawn}


def test_only_answers_given_in_order_count_and_a_thin_group_gets_no_interval(tmp_path):
    predicted, true = season(np.random.default_rng(1), 600)
    sample = drawn_from(units := units_of(predicted, groups=2), tmp_path, 60)
    everything = {unit.image: length for unit, length in zip(units, true, strict=True)}

    def totals(images):
        return audited_totals(sample, read_answers(sample, "length_px", {image: everything[image] for image in images}))

    order = [each.unit.image for each in sample.drawn]
    whole, half = totals(order)["", "0"], totals(order[:30])["", "0"]
    assert whole["audited_length_px_low"] < true[::2].sum() < whole["audited_length_px_high"]
    assert whole["audited_length_mm"] == pytest.approx(whole["audited_length_px"] / 2)
    assert half["audit_counted"] < whole["audit_counted"] == whole["audit_drawn"] == 30
    assert totals(everything) == totals(order)
    assert totals(order[:30] + order[31:])["", "0"] == half
    for few in (order[:8], set(everything) - set(order)):
        assert {row["audited_length_px"] for row in totals(few).values()} == {None}


def test_an_unanswered_visit_leaves_the_other_groups_intervals_alone(tmp_path):
    predicted, true = season(np.random.default_rng(2), 200)
    sample = drawn_from(june := units_of(predicted, "june"), tmp_path, 40)
    traced = {unit.image: length for unit, length in zip(june, true, strict=True)}
    before = audited_totals(sample, read_answers(sample, "length_px", traced))
    sample = drawn_from(june + units_of(predicted, "july"), tmp_path, 40)
    after = audited_totals(sample, read_answers(sample, "length_px", traced))
    assert after["june", "0"] == before["june", "0"]
    assert (after["july", "0"]["audit_drawn"], after["july", "0"]["audited_length_px"]) == (40, None)


def test_confirmed_masks_and_whole_images_lengths_add_up_over_parts(tmp_path):
    parts = [unit for x in (0, 300) for unit in units_of([10 + x, 50], box=Box(x, 0, 300, 40))]
    save_units(parts, tmp_path / "units.json")
    sample = drawn_from(load_units(tmp_path / "units.json"), tmp_path, 4)
    line = np.zeros((40, 300), bool)
    line[18:23, 50:250] = True
    for each in (each for each in sample.drawn if each.unit.name == "1"):
        each.answer.parent.mkdir(exist_ok=True)
        Image.fromarray(line).save(each.answer)
    (row,) = audited_totals(sample, read_answers(sample, "length_mm", {"0.jpg": 70.0})).values()
    assert row["audited_length_px_low"] == row["audited_length_px_high"] == pytest.approx(140 + 400, rel=0.01)


def test_a_large_scans_parts_share_its_length():
    mask = np.zeros((1500, 1000), bool)
    mask[250:1050, 100:105] = True
    parts = part_lengths(trace(mask), mask.shape)
    assert parts == pytest.approx(np.array([[0, 0, 1000, 750, 500], [0, 750, 1000, 750, 300]]), abs=3)
