import numpy as np
import pytest
import timm
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

from milcam.errors import InputError
from milcam.nets.inference import score_images
from milcam.nets.network import Architecture, Network, load_network, new_network, save_network
from milcam.nets.paper_unet import PaperEncoder
from milcam.nets.quantize import rounded_by_kernel
from milcam.nets.weights import fetch_weights
from milcam.nets.windows import spans
from milcam.settings.stages import Backbone

LIGHT = Backbone(encoder="resnet18", levels=3, width=8)
PAPER = Backbone(encoder="paper", levels=3, width=4)


def test_the_full_paper_network_has_the_papers_shapes():
    with torch.device("meta"):
        tile = torch.empty(1, 3, 720, 510)
        maps = PaperEncoder(64, 5)(tile)
        assert maps[0].shape == (1, 64, 720, 510)
        assert maps[-1].shape == (1, 1024, 46, 33)
        assert Network(Architecture("paper", 5, 64))(tile).shape == (1, 720, 510)


@given(st.integers(1, 5000), st.sampled_from([4, 8, 16]), st.integers(3, 9))
def test_spans_keep_each_pixel_once_and_far_from_a_cut(length, stride, halos):
    halo = 7 * stride
    cut = spans(length, halos * halo, halo, stride)
    assert [pixel for span in cut for pixel in range(length)[span.kept]] == list(range(length))
    for shown, kept in cut:
        assert shown.start % stride == 0
        assert shown.start == 0 or kept.start - shown.start >= halo
        assert shown.stop >= length or shown.stop - kept.stop >= halo


@pytest.mark.parametrize("settings", [LIGHT, PAPER])
def test_tiled_inference_equals_one_pass(settings, cpu):
    network = new_network(settings, None, 0).eval()
    image = np.random.default_rng(0).integers(0, 256, (408, 328, 3), np.uint8)
    whole = network(cpu.images(image[None]))[0].detach().numpy()
    (tiled,) = score_images(network, [image], cpu, window=200)
    assert np.abs(tiled - whole).max() < 0.02 * whole.std()


def test_batched_images_of_mixed_sizes_come_back_in_order(cpu):
    network, rng = new_network(LIGHT, None, 0), np.random.default_rng(0)
    images = [
        rng.integers(0, 256, (*shape, 3), np.uint8) for shape in [(40, 50), (40, 50), (1, 3), (801, 33), (40, 50)]
    ]
    for image, together in zip(images, score_images(network, images, cpu), strict=True):
        assert together.shape == image.shape[:2]
        np.testing.assert_allclose(together, next(score_images(network, [image], cpu)), atol=1e-4)


def test_saved_weights_score_the_same(tmp_path):
    network, images = new_network(LIGHT, None, 3).eval(), torch.rand(1, 3, 32, 32)
    save_network(network, tmp_path / "network.safetensors")
    assert torch.equal(load_network(tmp_path / "network.safetensors")(images), network(images))


def test_a_users_weights_file_is_loaded_and_a_wrong_one_refused(tmp_path):
    own = timm.create_model("resnet18").state_dict()
    save_file(own, tmp_path / "own.safetensors")
    assert torch.equal(
        new_network(LIGHT, tmp_path / "own.safetensors", 0).encoder.body.conv1.weight, own["conv1.weight"]
    )
    save_file({"other": torch.ones(1)}, tmp_path / "wrong.safetensors")
    with pytest.raises(InputError, match="not weights for resnet18"):
        new_network(LIGHT, tmp_path / "wrong.safetensors", 0)


def test_a_failed_download_names_the_alternatives(tmp_path, monkeypatch):
    def offline(*_):
        raise OSError("no route")

    monkeypatch.setattr("milcam.nets.weights.hf_hub_download", offline)
    with pytest.raises(InputError, match="to a file, or to none"):
        fetch_weights("resnet18.a1_in1k", tmp_path / "weights.safetensors")


def test_rounded_weights_lie_on_the_grid_and_keep_each_kernels_sum():
    weights = np.random.default_rng(0).normal(size=(5, 40, 3, 3)).astype(np.float32)
    step = np.abs(weights).max(axis=(1, 2, 3), keepdims=True) / 64
    exact, levels = weights / step, rounded_by_kernel(weights) / step
    assert levels == pytest.approx(np.rint(levels), abs=1e-3)
    assert np.abs(levels - exact).max() < 1
    assert np.abs((levels - exact).sum(axis=(2, 3))).max() < 0.501
