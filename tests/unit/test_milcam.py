import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.stats import chisquare
from skimage.filters import threshold_otsu
from support import PAPER, ROOT, TINY, config_with
from torch.nn import functional

from milcam.io.packs import as_bags
from milcam.masks.cuts import without_weak_pieces
from milcam.masks.otsu import otsu, otsu_by_group
from milcam.nets.network import new_network
from milcam.nets.sight import Sight
from milcam.stages.bags import Instances, first_per_level, sample_bags
from milcam.stages.features import bag_candidates, features_at
from milcam.stages.milcam import LinearModel, fit_milcam
from milcam.stages.pseudo_labels import attention_maps, write_pseudo_labels
from milcam.stages.unet import next_labels

SETTINGS = config_with(ROOT / "config/paper.yaml")


@given(st.integers(0, 1000))
def test_otsu_agrees_with_scikit_image(seed):
    rng = np.random.default_rng(seed)
    groups = [rng.beta(0.5, rng.uniform(0.5, 4), 400) * scale for scale in (1, 1e-3, 50)]
    together = otsu_by_group(np.concatenate(groups), np.repeat(range(3), 400), 3)
    for values, threshold in zip(groups, together, strict=True):
        half_bin = np.ptp(values) / 512  # scikit-image gives the centre of the lower class's last bin
        assert threshold == pytest.approx(threshold_otsu(values) + half_bin)
        assert otsu(values[:100], values[100:]) == pytest.approx(threshold)


@given(st.lists(st.integers(0, 5), max_size=40), st.integers(1, 4))
def test_first_per_level_agrees_with_brute_force(levels, count):
    expected = [place for place, level in enumerate(levels) if levels[:place].count(level) < count]
    assert sorted(first_per_level(np.array(levels), count)) == expected


def instances(features, bag, in_root_bag, level=0):
    count = len(features)
    return Instances(features, bag, in_root_bag, np.zeros(count, np.int16) + level, np.full(count, np.nan))


def test_bag_sampling_takes_one_uniform_pixel_per_level():
    candidates = instances(np.arange(12), np.arange(12) // 6, np.ones(12, bool), np.arange(12) % 2)
    draws = [sample_bags(candidates, 1, np.random.default_rng(seed)) for seed in range(300)]
    assert all(sorted(zip(draw.bag, draw.level, strict=True)) == [(0, 0), (0, 1), (1, 0), (1, 1)] for draw in draws)
    assert chisquare(np.bincount(np.concatenate([draw.features for draw in draws]))).pvalue > 0.001


def test_sampled_features_equal_the_enlarged_maps():
    maps = torch.randn(3, 5, 7)
    expected = functional.interpolate(maps[None], (19, 30), mode="bilinear")[0].flatten(1).T
    torch.testing.assert_close(features_at(maps, np.arange(19 * 30), (19, 30)), expected)


def test_every_green_level_of_a_bag_has_its_candidates(tiles, cpu):
    config = config_with(*PAPER)
    network = new_network(config.classifier, None, 0, decoder=False)
    stored = bag_candidates(Sight(network, config.features, None, cpu), tiles, tiles.all, config.features, 0, cpu)
    for bag in as_bags(tiles.for_classifier):
        present = sum(np.bincount(tiles.pixels.read(tile)[..., 1].ravel(), minlength=256) for tile in bag)
        assert np.array_equal(np.bincount(stored.level[stored.bag == bag[0].bag], minlength=256), present.clip(max=3))


def planted(rng):
    """Bags of 50 instances. In the root bags, 10 lie off to one side."""
    bag = np.repeat(range(40), 50)
    is_root = (bag % 2 == 0) & (np.arange(2000) % 50 < 10)
    return instances(rng.normal(size=(2000, 4)) + 7 * is_root[:, None] * [1, 0, 0, 0], bag, bag % 2 == 0), is_root


def test_algorithm_1_finds_planted_instances_from_bag_labels():
    bags, is_root = planted(np.random.default_rng(0))
    model, _ = fit_milcam(bags, SETTINGS.milcam, np.random.default_rng(0))
    assert np.mean((bags.features @ model.weights + model.bias > 0) == is_root) > 0.995


def test_a_correction_tells_faint_roots_from_false_alarms_that_score_alike():
    bags, is_root = planted(np.random.default_rng(0))
    is_suspect = np.arange(2000) % 50 < 10
    bags = bags._replace(prior=np.where(is_suspect, -1.0, -6.0))
    model, _ = fit_milcam(bags, config_with().milcam.but(epochs=10), np.random.default_rng(0))
    assert model.corrects
    assert (
        np.mean((bags.prior + bags.features @ model.weights + model.bias > 0)[is_suspect] == is_root[is_suspect]) > 0.95
    )


def test_an_epoch_equals_torchs_sgd_on_a_two_class_softmax():
    bags, _ = planted(np.random.default_rng(0))
    model, _ = fit_milcam(bags, SETTINGS.milcam.but(epochs=1), np.random.default_rng(5))
    layer = torch.nn.Linear(4, 2).double()
    torch.nn.init.zeros_(layer.weight), torch.nn.init.zeros_(layer.bias)
    optimizer = torch.optim.SGD(layer.parameters(), 0.001, momentum=0.5)
    for row in np.random.default_rng(5).permutation(2000):
        optimizer.zero_grad()
        label = torch.tensor(int(bags.in_root_bag[row]))
        functional.cross_entropy(layer(torch.from_numpy(bags.features[row])), label).backward()
        optimizer.step()
    np.testing.assert_allclose(model.weights, (layer.weight[1] - layer.weight[0]).detach(), atol=1e-9)


def test_the_epoch_with_the_least_loss_is_kept():
    bags, _ = planted(np.random.default_rng(0))
    blind, jumpy = bags._replace(features=bags.features[:, 1:]), SETTINGS.milcam.but(learning_rate=0.3)
    best_epochs = []
    for seed in range(5):
        model, curve = fit_milcam(blind, jumpy.but(epochs=4), np.random.default_rng(seed))
        best_epochs.append(min(curve, key=lambda point: point["loss"])["step"])
        stopped, _ = fit_milcam(blind, jumpy.but(epochs=best_epochs[-1]), np.random.default_rng(seed))
        assert np.array_equal(stopped.weights, model.weights)
    assert min(best_epochs) < 4


def test_attention_is_equation_1(tiles, cpu):
    network, pixels = new_network(config_with(TINY).classifier, None, 0).eval(), tiles.pixels.read(tiles.all[0])
    model = LinearModel(np.random.default_rng(0).normal(size=64), 0.3)
    features = functional.interpolate(network.encoder(cpu.images(pixels[None]))[1], pixels.shape[:2], mode="bilinear")
    expected = np.einsum("chw,c->hw", features[0].detach(), model.weights) + model.bias
    sight = Sight(network, SETTINGS.features.but(level=2), None, cpu)
    np.testing.assert_allclose(next(attention_maps(sight, model, [pixels], cpu)), expected, atol=1e-3)


def test_pseudo_labels_follow_the_fitted_model_and_leave_soil_bags_empty(tiles, cpu, tmp_path):
    network, labels = new_network(config_with(*PAPER).classifier, None, 0), []
    for sign in (1, -1):
        model = LinearModel(sign * np.ones(4), 0.0)
        write_pseudo_labels(
            Sight(network, SETTINGS.features, None, cpu), model, tiles, SETTINGS.pseudo_labels, cpu, tmp_path / "labels"
        )
        labels.append(np.fromfile(tmp_path / "labels", bool))
    in_root_bag = np.concatenate([np.full(tile.width * tile.height, tile.is_root) for tile in tiles.all])
    assert np.mean((labels[0] != labels[1])[in_root_bag]) > 0.95
    assert not (labels[0] | labels[1])[~in_root_bag].any()


def test_algorithm_2_falls_back_only_when_a_whole_bag_is_empty():
    first, unsure, sure = [np.eye(2, dtype=bool)] * 2, np.full((2, 2), 2.1), np.array([[2.3, 0], [0, 0]])
    assert next_labels([unsure, unsure], first, SETTINGS.unet, 4) is first
    assert [mask.sum() for mask in next_labels([unsure, sure], first, SETTINGS.unet, 4)] == [0, 1]


def test_weak_pieces_are_dropped_by_their_evidence():
    logits = np.full((20, 40), -5, np.float32)
    logits[2:4, 0:30], logits[8:10, 0:30], logits[14:16, 0:3] = 4, 0.5, 4  # evidence 60, 7.5 and 6
    assert np.unique(np.nonzero(without_weak_pieces(logits > 0, logits, 2, 10))[0]).tolist() == [2, 3]


def test_a_thick_piece_must_be_longer_in_proportion():
    logits = np.full((70, 200), -5, np.float32)
    logits[5:25, 5:45], logits[35:55, 5:195] = 4, 4
    assert np.unique(np.nonzero(without_weak_pieces(logits > 0, logits, 4, 40))[0]).tolist() == list(range(35, 55))


@given(st.integers(0, 1000), st.floats(0.05, 0.7))
def test_pieces_stand_or_fall_whole(seed, density):
    rng = np.random.default_rng(seed)
    mask, logits = rng.random((12, 15)) < density, rng.random((12, 15)).astype(np.float32)
    numbers, count = ndimage.label(mask, np.ones((3, 3)))
    sums = ndimage.sum_labels(logits, numbers, range(count + 1))
    assert np.array_equal(without_weak_pieces(mask, logits, 100, 1.5 / 100**2), mask & (sums >= 1.5)[numbers])
