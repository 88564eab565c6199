import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu
from sklearn.metrics import roc_auc_score

from milcam.scoring.chance import chance_warnings
from milcam.scoring.labels import bag_accuracy
from milcam.settings.stages import Classifier

SCORES = st.lists(st.integers(-3, 3), min_size=1, max_size=12)


def rows_for(soil, root):
    scores = {"soil": soil, "root": root}
    bags = [dict(split="check", label=label, found="root", score=score) for label in scores for score in scores[label]]
    return bag_accuracy("classifier", bags)


@given(SCORES, SCORES)
def test_the_auc_is_scikit_learns_ties_included(soil, root):
    expected = roc_auc_score([0] * len(soil) + [1] * len(root), soil + root)
    assert rows_for(soil, root)[0]["auc"] == pytest.approx(expected)


def test_the_warning_follows_mann_and_whitneys_test():
    rng, warned = np.random.default_rng(0), []
    for lead in np.linspace(0, 1, 40):
        soil, root = rng.normal(size=30), rng.normal(lead, size=20)
        warned.append(bool(chance_warnings(rows_for(soil, root), Classifier())))
        assert warned[-1] == (mannwhitneyu(root, soil, use_continuity=False, alternative="greater").pvalue > 0.05)
    assert set(warned) == {True, False}


def test_a_classifier_that_scores_all_bags_alike_is_named_with_a_remedy():
    (warning,) = chance_warnings(rows_for([1] * 4, [1] * 9), Classifier(lesson="whole_bags"))
    assert "no better than chance (AUC 0.50 on 9 root and 4 soil bags)" in warning
    assert "classifier.learning_rate" in warning


@pytest.mark.parametrize(("soil", "root"), [([], []), ([], [1, 2]), ([3], [1, 2]), ([0, 3], [1, 2])])
def test_too_few_bags_to_tell_give_no_warning(soil, root):
    assert not chance_warnings(rows_for(soil, root), Classifier())
