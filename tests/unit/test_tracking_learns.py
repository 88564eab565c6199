"""Tracking from frames to masks, on generated scenes that each need one part of the method."""

import cv2
import numpy as np
import pytest
from numpy.random import default_rng
from sklearn.metrics import f1_score
from support import ROOT, config_with, sequence_files
from torch.nn.functional import avg_pool2d

from milcam.nets.checkpoints import Checkpoint
from milcam.track import superpixels
from milcam.track.arrays import Stored
from milcam.track.auto_encoder import auto_encoder_maps
from milcam.track.crests import thin_mask
from milcam.track.cutting import write_superpixels
from milcam.track.features import write_features
from milcam.track.rounds import Tracker

FRAME, Y, X = np.indices((24, 64, 96))


def recipe(*files, **changes):
    return config_with(
        *files, tracking={"superpixels": {"count": 200}, "object_model": {"trees": 30}} | changes
    ).tracking


def prepared(folder, levels, pointed, settings, noise=2):
    """With one point in each frame where `pointed` allows one."""
    files, rng = sequence_files(folder), default_rng(0)
    np.save(files.frames, (levels[..., None] + rng.normal(0, noise, (*levels.shape, 3))).astype(np.uint8))
    places = [
        (frame, *(rng.choice(np.argwhere(own)) + 0.5) / own.shape) for frame, own in enumerate(pointed) if own.any()
    ]
    np.save(files.points, places)
    write_superpixels(Stored(files.frames), settings.superpixels, 1, files)
    return files


def tracked(files, describer, settings, cpu):
    write_features(Stored(files.frames), Stored(files.labels), describer, None, cpu, files)
    return Tracker(files, settings, 0, 1).tracks(), np.load(files.labels)


def f1(found, truth):
    return f1_score(truth.ravel(), found.ravel())


def test_the_papers_recipe_learns_a_faint_object_that_roams(tmp_path, cpu):
    distance = np.hypot(Y - 32 - 14 * np.sin(FRAME / 2), X - 18 - 2.6 * FRAME)
    settings = recipe(ROOT / "config/paper.yaml", features={"width": 8, "epochs": 8}, rounds={"most": 2})
    files = prepared(tmp_path, 150 + 20 * (distance < 17), distance < 12, settings)
    frames, checkpoint = Stored(files.frames), Checkpoint(tmp_path / "state")
    describer = auto_encoder_maps(frames, np.load(files.points), settings.features, 0, cpu, checkpoint)
    tracks, labels = tracked(files, describer, settings, cpu)
    assert f1(tracks.tracked[labels], distance < 17) > 0.55  # 0.64 to 0.73 by seed, and 0.43 from a dead start


@pytest.mark.parametrize("at_once", [128, 4])
def test_only_the_paths_tell_a_twin_from_the_object_where_it_has_no_point(tmp_path, cpu, monkeypatch, at_once):
    """The two circle each other, so neither look nor place tells them apart. The gap spans whole stretches."""
    monkeypatch.setattr(superpixels, "FRAMES_AT_ONCE", at_once)
    down, across = 19 * np.sin(FRAME / 3), 22 * np.cos(FRAME / 3)
    ball, twin = (np.hypot(Y - 32 - side * down, X - 48 - side * across) < 12 for side in (1, -1))
    settings = recipe(object_model={"trees": 30, "colour_and_place": False})
    files = prepared(tmp_path, 60 + 120 * (ball | twin), ball & ((FRAME < 7) | (FRAME > 16)), settings)
    tracks, labels = tracked(files, cpu.images, settings, cpu)
    assert tracks.first_likely[labels][twin].mean() > 0.8
    assert tracks.tracked[labels][twin].mean() < 0.02
    assert f1(tracks.tracked[labels][7:17], ball[7:17]) > 0.9


def test_a_root_far_thinner_than_a_patch_comes_out_at_its_own_width(tmp_path, cpu):
    root = np.zeros((6, 160, 240), np.uint8)
    for index, frame in enumerate(root):
        cv2.line(frame, (10, 20 + index), (130 + 20 * index, 140), 1, 2)
    settings, root = recipe(), root > 0
    files = prepared(tmp_path, 60 + 120 * root, root, settings)
    tracks, labels = tracked(
        files, lambda frames: avg_pool2d(cpu.images(frames), 20, 10, 5, count_include_pad=False), settings, cpu
    )
    each = zip(Stored(files.frames), Stored(files.maps), tracks.tracked[labels], strict=True)
    masks = np.stack([thin_mask(frame, maps @ tracks.thin_filter, near) for frame, maps, near in each])
    assert f1(masks, root) > 0.8
    assert masks.sum() == pytest.approx(root.sum(), rel=0.25)


@pytest.mark.parametrize("paper", [(), (ROOT / "config/paper.yaml",)], ids=["default", "paper"])
@pytest.mark.parametrize("frames", [1, 3])
def test_one_point_on_blank_frames_gives_finite_chances(tmp_path, cpu, frames, paper):
    settings, is_pointed = recipe(*paper), (FRAME + Y + X == 0)[:frames]
    files = prepared(tmp_path, np.zeros(is_pointed.shape), is_pointed, settings, noise=0)
    tracks, _ = tracked(files, cpu.images, settings, cpu)
    assert np.isfinite(tracks.chances).all()


def test_a_stretch_with_nothing_likely_has_no_paths(tmp_path, cpu, monkeypatch):
    monkeypatch.setattr(superpixels, "FRAMES_AT_ONCE", 4)
    ball, settings = (np.hypot(Y - 30, X - 40) < 15) & (FRAME >= 12), recipe()
    tracks, labels = tracked(prepared(tmp_path, 60 + 120 * ball, ball, settings), cpu.images, settings, cpu)
    assert not tracks.first_likely[labels][:8].any()
    assert f1(tracks.tracked[labels], ball) > 0.9
