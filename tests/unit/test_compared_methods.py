import numpy as np
import pytest
import torch
from scipy import stats
from sklearn.metrics import roc_auc_score

from milcam.compare import attention
from milcam.compare.methods import ATTENTION, BASELINES
from milcam.compare.rows import above_otsu
from milcam.compare.superpixels import describe
from milcam.compare.tables import f1_interval, table_rows
from milcam.nets.network import new_network
from milcam.scoring.evaluation import CENTRE_LINE_COLUMNS, Method, argmax
from milcam.settings.compare import Attention
from milcam.settings.stages import Backbone
from milcam.stages.bags import Instances

SETTINGS = Attention(attention_level=1, noisy_copies=3, noise=0.01)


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


def red_detector():
    """A classifier that says root in proportion to the red in an image."""
    network = new_network(Backbone(encoder="paper", levels=2, width=2), None, 0, decoder=False)
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.zero_()
        for layer in network.modules():
            if isinstance(layer, torch.nn.Conv2d):
                layer.weight[0, 0, 1, 1] = layer.weight[1, 1, 1, 1] = 1
        network.bag_head.weight[1, 0] = 200
    return network


@pytest.mark.parametrize("key", ATTENTION)
def test_each_attention_map_points_at_what_decides_the_class(key, cpu):
    image = np.zeros((32, 32, 3), np.uint8)
    image[4:12, 4:12, 0] = image[20:28, 20:28, 1] = 255
    (logits,) = attention.attention_scorer(ATTENTION[key].load(), red_detector(), SETTINGS, cpu)([image])
    assert np.array_equal(above_otsu(logits), image[..., 0] > 0)


def test_at_the_last_level_the_gradient_methods_have_closed_forms():
    network, images = (
        new_network(Backbone(encoder="resnet18", levels=3, width=4), None, 0).eval(),
        torch.rand(2, 3, 32, 32),
    )
    classifier, maps = attention.Classifier(network, 3), network.encoder(images)[-1]
    slopes = ((network.bag_head.weight[1] - network.bag_head.weight[0]) / 2 / 16).view(1, -1, 1, 1)
    torch.testing.assert_close(attention.grad_cam(classifier, images, SETTINGS), (slopes * maps).sum(dim=1).relu())
    alphas = slopes**2 / (2 * slopes**2 + maps.sum(dim=(2, 3), keepdim=True) * slopes**3)
    expected = (16 * alphas * slopes.relu() * maps).sum(dim=1).relu()
    torch.testing.assert_close(attention.grad_cam_pp(classifier, images, SETTINGS), expected)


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
