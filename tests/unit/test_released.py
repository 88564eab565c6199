"""What commit 11ceed1 wrote must open whole. tests/released is never made again: a later format gets its own folder."""

import shutil

import numpy as np
import pytest
from PIL import Image
from support import ROOT

import milcam
from milcam.io.boxes import Box
from milcam.settings.loading import load_settings
from milcam.study.loading import load_study
from milcam.study.points import read_points


@pytest.fixture
def released(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/released", tmp_path / "study"))
    return tmp_path / "study"


def test_its_model_predicts_its_masks(released):
    model, differing, roots = milcam.load_model(released / "model", device="cpu"), 0, 0
    for path in (released / "images").iterdir():
        stored = np.asarray(Image.open(released / f"predicted/{path.stem}.png")) > 0
        differing += np.count_nonzero(model.segment(milcam.read_image(path)) != stored)
        roots += np.count_nonzero(stored)
    assert differing < 0.01 * roots


def test_its_weights_load_for_a_gpu(released):
    from milcam.nets.network import load_network

    assert load_network(released / "model/weights.safetensors").architecture.levels == 3


def test_its_config_sheets_and_points_are_read_whole(released):
    study = load_study(load_settings())
    assert [sample.is_root for sample in study.samples] == [False, True, None, None]
    assert [sample.detail("tube") + sample.detail("window") for sample in study.samples] == ["11", "12", "21", "22"]
    assert {sample.detail("date") for sample in study.samples} == {"2026-06-15"}
    (tile,) = study.regions[study.samples[2].name]
    assert (tile.box, tile.is_root) == (Box(0, 0, 80, 64), True)
    assert read_points(released / "points.csv", 4, 128, 160) == [(0, 30, 40), (2, 64, 80)]
