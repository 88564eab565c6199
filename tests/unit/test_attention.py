"""Each attention method against its definition, worked out by hand on a network small enough for that."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax

from milcam.compare.attention import attention_scorer
from milcam.compare.methods import ATTENTION
from milcam.compare.rows import above_otsu
from milcam.nets.network import new_network
from milcam.settings.compare import Attention
from milcam.settings.stages import Backbone

SETTINGS = Attention(attention_level=1, noisy_copies=3, noise=0.05)
SIDE = 16


def colour_counter(lead):
    """Level 1 is how far each colour exceeds a half, and level 2 its 2 x 2 maxima. `lead` weighs their means."""
    network = new_network(Backbone(encoder="paper", levels=2, width=3), None, 0, decoder=False)
    with torch.no_grad():
        for layer in network.modules():
            if isinstance(layer, torch.nn.Conv2d):
                torch.nn.init.dirac_(layer.weight)
        network.encoder.blocks[0][0].bias[:] = -0.5
        network.bag_head.bias[:] = network.bag_head.weight[:] = 0
        network.bag_head.weight[:, :3] = torch.tensor(np.stack([-lead, lead]))
    return network


def level_1(image):
    return np.maximum(image - 0.5, 0)


def maxima(image):
    return level_1(image).reshape(3, SIDE // 2, 2, SIDE // 2, 2).max(axis=(2, 4))


def gradient(image, lead):
    is_maximum = (level_1(image) == maxima(image).repeat(2, 1).repeat(2, 2)) & (image > 0.5)
    return is_maximum * lead[:, None, None] / (SIDE // 2) ** 2


def weighted(image, weights):
    return np.maximum(np.tensordot(weights, level_1(image), 1), 0)


def grad_cam(image, lead):
    return weighted(image, gradient(image, lead).mean(axis=(1, 2)))


def plus_plus(image, copies, lead):
    first, second, third = (np.mean([gradient(copy, lead) ** n for copy in copies], axis=0) for n in (1, 2, 3))
    denominator = 2 * second + level_1(image).sum(axis=(1, 2), keepdims=True) * third
    return weighted(image, (second / np.where(first > 0, denominator, np.inf) * first).sum(axis=(1, 2)))


def score_cam(image, lead):
    scores = [lead @ maxima(image * veil / veil.max()).mean(axis=(1, 2)) for veil in level_1(image)]
    return weighted(image, softmax(scores))


BY_HAND = {
    "cam": lambda image, _, lead: np.tensordot(2 * lead, maxima(image), 1),
    "grad_cam": lambda image, _, lead: grad_cam(image, lead),
    "grad_cam_pp": lambda image, _, lead: plus_plus(image, [image], lead),
    "smoothgrad": lambda _, copies, lead: np.mean([grad_cam(copy, lead) for copy in copies], axis=0),
    "smooth_grad_cam_pp": plus_plus,
    "score_cam": lambda image, _, lead: score_cam(image, lead),
}


@pytest.mark.parametrize("size", [1, 1e-6], ids=["large gradients", "gradients as small as a real tile's"])
@pytest.mark.parametrize("key", ATTENTION)
def test_each_map_is_what_its_definition_gives(key, size):
    lead, images = size * np.array([9.0, 3.0, -5.0]), torch.rand(2, 3, SIDE, SIDE, generator=torch.manual_seed(0))
    network = colour_counter(lead)
    torch.manual_seed(1)
    copies = np.array([images + SETTINGS.noise * torch.randn_like(images) for _ in range(SETTINGS.noisy_copies)], float)
    torch.manual_seed(1)
    with torch.no_grad():
        maps = ATTENTION[key].load()(network, images, SETTINGS)
    for number, image in enumerate(images.double().numpy()):
        expected = BY_HAND[key](image, copies[:, number], lead)
        np.testing.assert_allclose(maps[number], expected, atol=1e-5 * expected.max())


def two_squares():
    image = np.zeros((32, 32, 3), np.uint8)
    image[4:12, 4:12, 0] = image[20:28, 20:28, 1] = 255
    return image


@pytest.mark.parametrize("key", ATTENTION)
def test_each_map_points_at_what_decides_the_class(key, cpu):
    scorer = attention_scorer(ATTENTION[key].load(), colour_counter(np.array([200.0, 0, 0])), SETTINGS, cpu)
    assert np.array_equal(above_otsu(next(scorer([two_squares()]))), two_squares()[..., 0] > 0)


@pytest.mark.parametrize("half", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("key", ATTENTION)
def test_mixed_precision_changes_no_map(key, half, cpu):
    def chances(device):
        scorer = attention_scorer(ATTENTION[key].load(), colour_counter(np.array([1e-5, 0, 0])), SETTINGS, device)
        return expit(next(scorer([two_squares()])))

    assert chances(cpu).max() > 0.99
    assert np.array_equal(chances(replace(cpu, precision=half)), chances(cpu))
