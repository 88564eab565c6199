import copy
from itertools import product

import pytest
import torch
from support import PAPER, TINY, config_with
from torch.nn import functional

from milcam.io.packs import label_pack
from milcam.lessons.losses import pixel_loss
from milcam.lessons.whole import WholeBags
from milcam.nets import pace
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.network import new_network, root_log_odds
from milcam.nets.training import epoch_order
from milcam.stages.classifier import train_classifier
from milcam.stages.student import train_student
from milcam.stages.teacher import Teacher
from milcam.stages.unet import train_unet


class Killed(Exception):
    pass


class DyingCheckpoint(Checkpoint):
    def save(self, state):
        super().save(state)
        raise Killed


@pytest.mark.parametrize(("files", "stage"), [*product([(TINY,), PAPER], ["classifier", "unet"]), ((TINY,), "student")])
def test_dying_after_every_step_changes_no_weight(tiles, cpu, tmp_path, files, stage):
    short = {"unit": "steps", "rounds": [2, 3]}
    config = config_with(*files, classifier=short, unet=short)
    with label_pack(tmp_path / "labels.bin", tiles.all) as store:
        for tile in filter(lambda tile: tile.is_root, tiles.all):
            store(tile, tiles.pixels.read(tile)[..., 1] > 150)

    few = copy.copy(tiles)
    few.all = few.for_unet = [tiles.all[0], tiles.all[-1]]

    def train(checkpoint):
        if stage == "classifier":
            return train_classifier(tiles, None, getattr(config, stage), 0, cpu, checkpoint)
        network = new_network(config.classifier, None, 0)
        if stage == "student":
            return train_student(network, few, few, config.unet.student.but(steps=5), 0, cpu, checkpoint)
        teacher = Teacher(few, few, None, config.features, config.milcam, config.unet, cpu)
        labels = tmp_path / "labels.bin"
        return network, train_unet(network, tiles, labels, config.unet, "labels", 0, cpu, checkpoint, teacher.relabel)

    expected, curve = train(Checkpoint(tmp_path / "whole"))
    for _ in range(5):
        with pytest.raises(Killed):
            train(DyingCheckpoint(tmp_path / "cut", seconds=0))
    resumed, resumed_curve = train(Checkpoint(tmp_path / "cut"))
    assert resumed_curve == curve
    torch.testing.assert_close(resumed.state_dict(), expected.state_dict(), rtol=0, atol=0)


def test_a_checkpoint_from_other_inputs_or_settings_is_not_reused(tmp_path):
    def checkpoint(content, settings):
        (tmp_path / "input").write_text(content)
        return Checkpoint.keyed(tmp_path / "job", [tmp_path / "input"], settings, 0)

    for other in [("b", {"rate": 1}), ("a", {"rate": 2})]:
        checkpoint("a", {"rate": 1}).save({"done": 3})
        assert checkpoint("a", {"rate": 1}).load() == {"done": 3}
        assert checkpoint(*other).load() is None


def test_each_epoch_visits_every_item_once():
    first, second = ([epoch_order(step, 9, 0) for step in range(start, start + 9)] for start in (0, 9))
    assert sorted(first) == sorted(second) == list(range(9))
    assert first != second


def test_the_pixel_loss_is_torchs_weighted_cross_entropy():
    logits, labels = torch.randn(2, 2, 5, 5), torch.randint(2, (2, 5, 5))
    expected = functional.cross_entropy(logits, labels, weight=torch.tensor([1.0, 50.0]))
    torch.testing.assert_close(pixel_loss(root_log_odds(logits), labels.float(), 50, 0), expected)


def test_a_bag_of_several_tiles_is_pooled_as_one(tiles, cpu):
    settings = config_with(*PAPER).classifier
    network, pixels = new_network(settings, None, 0, decoder=False), [tiles.pixels.read(tile) for tile in tiles.all[:2]]
    pooled = torch.cat([network.encoder(cpu.images(tile[None]))[-1] for tile in pixels], dim=3).mean(dim=(2, 3))
    expected = functional.cross_entropy(network.bag_head(pooled), torch.tensor([1]))
    torch.testing.assert_close(WholeBags(tiles, settings, 0, cpu).loss(network, [(pixels, True)]), expected)


@pytest.mark.parametrize(("given", "chosen"), [([3.9], 4), ([1.0, 3.8], 4), ([2.6, 3.1, 2.9, 3.0], 3), ([0.5] * 4, 1)])
def test_threads_are_given_up_only_if_no_trial_gets_their_cores(monkeypatch, given, chosen):
    counts = []
    monkeypatch.setattr(pace, "_cores_given", iter(given).__next__)
    monkeypatch.setattr(torch, "set_num_threads", counts.append)
    pace.fit_threads(4)
    assert counts[-1] == chosen
