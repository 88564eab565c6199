import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from support import PAPER, config_with

from milcam.compare.findings import classifier_rows, findings, table_1_warnings
from milcam.compare.methods import BASELINES, on_bag_labels_alone
from milcam.compare.rows import above_otsu
from milcam.compare.superpixels import describe
from milcam.compare.tables import f1_interval, table_rows
from milcam.scoring.evaluation import CENTRE_LINE_COLUMNS, Method, argmax
from milcam.settings.stages import Classifier
from milcam.stages.bags import Instances
from milcam.wiring.variants import MAIN, Variants


@pytest.mark.parametrize("key", BASELINES)
def test_each_baseline_finds_planted_instances_from_bag_labels(key):
    rng, bag = np.random.default_rng(0), np.repeat(range(40), 20)
    is_root = (bag % 2 == 0) & (np.arange(800) % 20 < 3)
    train, fresh = (rng.normal(size=(800, 6)) + 4 * is_root[:, None] * [1, -1, 0, 0, 0, 0] for _ in range(2))
    score = BASELINES[key].load()(Instances(train, bag, bag % 2 == 0, bag, bag), rng)
    assert roc_auc_score(is_root, score(fresh)) > 0.98


def test_superpixel_features_agree_with_brute_force():
    rows = np.random.default_rng(0).integers(0, 256, (20, 1, 3), np.uint8)
    image = np.sort(rows, axis=0).repeat(2, axis=0).repeat(30, axis=1)  # which neither filter changes
    segments, features = describe(image, 10)
    assert features.shape == (segments.max() + 1, 18)
    for number, described in enumerate(features):
        green = image[..., 1][segments == number]
        expected = [green.mean(), green.var(), stats.entropy(np.bincount(green // 8))]
        np.testing.assert_allclose(described[3:6], expected, atol=1e-3)


def test_scanner_stripes_are_removed():
    striped = np.full((40, 40, 3), 100, np.uint8)
    striped[:, 10:20] = 160
    assert np.ptp(describe(striped, 10)[1], axis=0).max() < 1e-3


def test_a_flat_map_marks_nothing():
    assert not above_otsu(np.zeros((4, 4), np.float32)).any()


def records(counts):
    shared = dict(method="m", split="test", rejections=100) | dict.fromkeys(CENTRE_LINE_COLUMNS, 1)
    return [shared | dict(hits=hits, false_alarms=wrong, misses=0) for hits, wrong in counts]


def test_the_interval_agrees_with_scipys_bootstrap():
    counts = np.random.default_rng(0).integers(1, 100, (30, 2))
    expected = stats.bootstrap(
        counts.T, lambda hits, wrong: 2 * hits.sum() / (2 * hits + wrong).sum(), paired=True, method="percentile", rng=1
    )
    assert f1_interval([records(counts)]) == pytest.approx(tuple(expected.confidence_interval), abs=0.01)


def test_seeds_give_a_mean_and_a_sample_deviation():
    runs = [{"images": records([(1, wrong)])} for wrong in (0, 1, 3)]
    (row,) = table_rows([Method("m", "m", argmax)], runs, 0.03)
    assert (row["precision"], row["precision_sd"]) == pytest.approx((7 / 12, stats.tstd([1, 1 / 2, 1 / 4])))


def test_table_1_gets_a_classifier_of_its_own_only_if_the_runs_saw_drawn_roots():
    default, paper = Variants(config_with()), Variants(config_with(*PAPER))
    assert paper.add(on_bag_labels_alone(paper[MAIN])) == MAIN
    name = default.add(on_bag_labels_alone(default[MAIN]))
    assert default[default.up_to(name, "classifier")].classifier.lesson == "whole_bags"
    assert default[name].features.level == default[name].compare.attention_level
    assert default.up_to(name, "tiling") == MAIN


def held_out(soil, root):
    by_label = {"soil": soil, "root": root}
    return [dict(split="check", label=label, found="root", score=s) for label in by_label for s in by_label[label]]


def test_findings_are_judged_against_the_best_rival():
    f1 = {"CAM": 0.2, "Grad-CAM": 0.1, "MIL-CAM": 0.3, "MI-ACE": 0.2, "miSVM": 0.5, "MIL-CAM Th": 0.4}
    rows = [dict(method=name, f1=value) for name, value in f1.items()]
    rows += [dict(method="argmax MIL-CAM", precision=0.2), dict(method="MIL-CAM + CRF", precision=0.6)]
    good, bad = held_out([0, 1, 2, 3], [4, 5, 6, 7]), held_out([0, 3, 4, 6], [1, 2, 5, 7])

    def verdicts(rows, *seeds):
        return [(row["verdict"], row["against"]) for row in findings({"both": rows}, classifier_rows(seeds, 0))]

    assert verdicts(rows, good) == [("held", "CAM"), ("not held", "miSVM"), ("held", "argmax MIL-CAM")]
    assert verdicts(rows[:3] + rows[5:], good, bad) == [("undecided", "CAM"), ("held", "argmax MIL-CAM")]
    assert (
        "(seed 8: AUC 0.56 on 4 root and 4 soil bags)"
        in table_1_warnings(classifier_rows([good, bad], 7), Classifier())[0]
    )
    assert not table_1_warnings(classifier_rows([good, []], 0), Classifier())
