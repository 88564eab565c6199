"""The paper's network must start alive, and models stored without its standardisation must still open."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from milcam.nets.network import Architecture, Network, load_network, save_network
from milcam.nets.paper_unet import standardise


def dull_tiles():
    """Like soil: far from zero, with little contrast."""
    return np.random.default_rng(0).normal([120, 100, 80], [12, 9, 6], (4, 64, 64, 3)).astype(np.uint8)


def as_batch(tiles):
    return torch.from_numpy(tiles).permute(0, 3, 1, 2) / 255


def standardised_network(tiles, width=16):
    torch.manual_seed(0)
    network = Network(Architecture("paper", 5, width)).eval()
    standardise(network.encoder, tiles)
    return network


def test_input_is_standardised_by_all_the_pixels():
    tiles = dull_tiles()
    tiles[0] += 50
    encoder, colours = standardised_network(tiles, 2).encoder, tiles.reshape(-1, 3) / 255
    assert encoder.mean.flatten().numpy() == pytest.approx(colours.mean(axis=0), rel=1e-5)
    assert encoder.deviation.flatten().numpy() == pytest.approx(colours.std(axis=0), rel=1e-5)


def test_blank_tiles_give_finite_scores():
    tiles = np.full((2, 32, 32, 3), 7, np.uint8)
    assert standardised_network(tiles, 2)(as_batch(tiles)).isfinite().all()


def test_the_signal_keeps_its_size_through_every_level():
    tiles = dull_tiles()
    with torch.no_grad():
        levels = standardised_network(tiles).levels(as_batch(tiles))
    for level, maps in levels.items():
        assert 0.1 < maps.std(dim=0).mean() < 3, level


def test_the_standardisation_is_stored(tmp_path):
    tiles = dull_tiles()
    network = standardised_network(tiles, 2)
    save_network(network, tmp_path / "weights")
    assert torch.equal(load_network(tmp_path / "weights")(as_batch(tiles)), network(as_batch(tiles)))


def test_weights_stored_without_it_see_colours_as_they_are(tmp_path):
    network, images = Network(Architecture("paper", 3, 2)), as_batch(dull_tiles())
    del network.encoder.mean, network.encoder.deviation
    save_network(network, tmp_path / "weights")
    assert all(name.endswith(("weight", "bias")) for name in load_file(tmp_path / "weights"))
    assert torch.equal(load_network(tmp_path / "weights").features(images, 1), network.encoder.blocks[0](images))
