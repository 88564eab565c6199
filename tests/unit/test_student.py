"""The student's network and optimiser, and its teacher's vote."""

import copy
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from milcam.lessons.imitation import LEVELS_PER_UNIT, Imitation, as_levels
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.inference import score_images
from milcam.nets.muon import Muon, orthogonalised
from milcam.nets.slim_unet import GREY, SlimEncoder
from milcam.nets.voting import three_scales, voted
from milcam.settings.stages import Student
from milcam.stages.leniency import spared_soil
from milcam.stages.student import scored_tiles, train_student


class Brightness(nn.Module):
    """A teacher whose answer is known for every view: the greener than usual, the more root."""

    stride = 1

    def forward(self, images):
        return 25 * (images[:, 1] - 0.55)


@pytest.mark.parametrize("seed", range(5))
def test_an_orthogonalised_step_keeps_its_directions_and_evens_their_sizes(seed):
    rng = np.random.default_rng(seed)
    left, _, right = np.linalg.svd(rng.normal(size=rng.integers(4, 40, 2)), full_matrices=False)
    matrix = left * np.geomspace(1, 0.05, len(right)) @ right * 10.0 ** rng.uniform(-6, 3)
    core = left.T @ orthogonalised(torch.from_numpy(matrix), torch.float64).numpy() @ right.T
    np.testing.assert_allclose(core, np.diag(np.diag(core)), atol=1e-6)
    np.testing.assert_allclose(np.diag(core), 0.95, atol=0.3)


def test_muon_fits_a_layer_whose_inputs_differ_thirtyfold_in_size():
    torch.manual_seed(0)
    inputs, wanted, layer = torch.randn(64, 16, 4, 4), nn.Conv2d(16, 16, 1), nn.Conv2d(16, 16, 1)
    inputs *= torch.logspace(0, -1.5, 16).view(1, -1, 1, 1)
    optimizer = Muon(layer.parameters(), 0.03, 0.9, torch.float32)
    for step in range(300):
        optimizer.param_groups[0]["lr"] = 0.03 * (1 - step / 300)
        optimizer.zero_grad()
        functional.mse_loss(layer(inputs), wanted(inputs).detach()).backward()
        optimizer.step()
    torch.testing.assert_close(layer.state_dict(), wanted.state_dict(), atol=0.01, rtol=0)


def test_folding_is_torchs_pixel_unshuffle_in_another_order():
    encoder, images = SlimEncoder(8, 1), torch.rand(2, 3, 8, 12)
    encoder.blocks = nn.ModuleList([nn.Identity()])
    expected = functional.pixel_unshuffle(images, 4).unflatten(1, (3, 16)).transpose(1, 2).flatten(1, 2)
    torch.testing.assert_close(encoder(images)[0] + GREY, expected)


@pytest.mark.parametrize("root_width", [2, 6])
def test_every_view_is_turned_back(cpu, root_width):
    rows, columns = np.indices((90, 130))
    images = [np.dstack([(100 + 0.3 * rows + 0.4 * columns)[:size]] * 3).astype(np.uint8) for size in (90, 41)]
    for image, logits in zip(images, voted(Brightness(), images, cpu, three_scales(root_width)), strict=True):
        np.testing.assert_allclose(logits, 25 * (image[..., 1] / 255 - 0.55), atol=0.15)


def test_scores_survive_as_bytes():
    logits = np.linspace(-9, 9, 1000, dtype=np.float32)
    np.testing.assert_allclose(as_levels(logits) / LEVELS_PER_UNIT - 6, logits.clip(-6, 6), atol=0.025)


def test_a_student_gives_its_teachers_scores_on_tiles_that_it_never_saw(tiles, cpu, tmp_path):
    seen = copy.copy(tiles)
    seen.for_unet, unseen = (
        [replace(tile, is_root=True) for tile in tiles.all[::2]],
        [tiles.pixels.read(tile) for tile in tiles.all[1::2]],
    )
    settings = Student(steps=150, width=16, crop=64)
    student, _ = train_student(Brightness(), seen, seen, settings, 0, cpu, Checkpoint(tmp_path / "state"))
    vote = voted(Brightness(), unseen, cpu, three_scales(tiles.root_width))
    found, wanted = (np.ravel(list(maps)) for maps in (score_images(student, unseen, cpu), vote))
    assert np.corrcoef(found, wanted)[0, 1] > 0.7


def test_what_fools_the_teacher_in_soil_tiles_is_taught_as_soil(tiles, cpu, tmp_path):
    def fooled(images):
        return (np.full(image.shape[:2], 5, np.float32) for image in images)

    def taught(is_root):
        lesson = Imitation(lambda rng: [own for own in scored if own.tile.is_root == is_root], Student(), cpu)
        lesson.prepare(0, None, rng)
        return lesson.batch(0, rng)[..., 3] / LEVELS_PER_UNIT - 6

    scored = scored_tiles(fooled, tiles, tiles, tmp_path, rng := np.random.default_rng(0))
    assert taught(True).min() > 0 > taught(False).max()


def test_the_threshold_is_fitted_on_soil_that_the_student_never_saw(tiles, cpu, tmp_path):
    no_season = copy.copy(tiles)
    no_season.for_unet = []
    scorer = partial(score_images, Brightness(), device=cpu)
    scored = scored_tiles(scorer, tiles, no_season, tmp_path, np.random.default_rng(0))
    seen, spared = ({tile.image for tile in own} for own in ((own.tile for own in scored), spared_soil(tiles)))
    assert spared
    assert seen - spared == seen > {tile.image for tile in tiles.for_unet if tile.is_root}
