import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from milcam.io.maps import rounded
from milcam.scoring import scores
from milcam.scoring.scores import Counts


def noisy(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random((30, 30)) < 0.2
    return rounded(rng.normal(truth * 2 - 1, 2).astype(np.float32)), truth


@given(st.integers(0, 1000))
def test_metrics_agree_with_scikit_learn(seed):
    logits, truth = noisy(seed)
    found = (Counts.of(logits[:9] > 0, truth[:9]) + Counts.of(logits[9:] > 0, truth[9:])).metrics()
    peers = dict(precision=metrics.precision_score, recall=metrics.recall_score, f1=metrics.f1_score)
    for name, peer in (peers | {"iou": metrics.jaccard_score}).items():
        assert found[name] == pytest.approx(peer(truth.ravel(), logits.ravel() > 0))


@given(st.integers(0, 1000), st.floats(0.001, 0.5))
def test_the_fixed_fpr_point_lies_on_scikit_learns_roc_curve(seed, fpr):
    logits, truth = noisy(seed)
    counted = scores.histogram(logits, truth)
    cut = scores.cut_at_fpr(counted, fpr)
    assert scores.counts_at(counted, cut) == Counts.of(logits > scores.threshold_of(cut), truth)
    rates, recalls, _ = metrics.roc_curve(truth.ravel(), logits.ravel(), drop_intermediate=False)
    assert scores.counts_at(counted, cut).metrics()["recall"] == pytest.approx(recalls[rates <= fpr].max())


def centre_line_f1(predicted, truth):
    return scores.centre_line_f1(scores.CentreLine(predicted).counts_against(scores.CentreLine(truth)))


def test_empty_masks_have_defined_scores():
    empty, full = np.zeros((3, 3), bool), np.ones((3, 3), bool)
    for predicted, truth, expected in [(empty, empty, 1), (empty, full, 0), (full, empty, 0)]:
        assert Counts.of(predicted, truth).metrics()["f1"] == expected
        assert centre_line_f1(predicted, truth) == expected


def test_the_centre_line_score_forgives_edges_but_not_missed_roots():
    truth, beside = np.zeros((2, 60, 400), bool)
    truth[10:13], truth[40:43], beside[13:15] = True, True, True
    assert Counts.of(beside, truth).metrics()["f1"] == 0
    assert centre_line_f1(beside, truth) == pytest.approx(2 / 3, abs=0.01)
