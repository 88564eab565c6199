"""A shard of `predict`: its store, its processes and its failures."""

import errno
import os
import shutil
import signal
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from support import ROOT

from milcam.errors import InputError, Unusable, plain_message
from milcam.io.images import decode_png, read_image
from milcam.io.model import read_description
from milcam.io.packs import Site
from milcam.masks.corrections import Correction, write_correction
from milcam.predict.analysis import Analyst
from milcam.predict.batch import Recipe, predict_images
from milcam.predict.doubts import doubtful_lengths, doubtful_pixels
from milcam.predict.model import Model, Part
from milcam.predict.operating_point import applied_crf
from milcam.predict.results import decode_odds
from milcam.predict.serving import served
from milcam.predict.store import Store
from milcam.predict.workers import in_processes
from milcam.scoring.scores import Counts
from milcam.settings.predict import Measuring
from milcam.settings.stages import Crf
from milcam.study.season import find_images
from milcam.wiring import countdown, frozen

MODEL = ROOT / "tests/released/model"


@pytest.fixture
def analyst(tmp_path):
    return Analyst(Model(MODEL, "cpu", 1), Store(tmp_path / "store"), Measuring(), "segmenter", "measurer")


@pytest.fixture
def samples(tmp_path):
    return find_images(shutil.copytree(ROOT / "tests/released/images", tmp_path / "images"))


def test_a_process_that_is_killed_costs_only_its_own_item():
    def work(batch):
        if 3 in batch:
            os.kill(os.getpid(), signal.SIGKILL)
        return [10 * item for item in batch]

    expected = {item: None if item == 3 else 10 * item for item in range(6)}
    assert dict(in_processes(work, range(6), 2)) == dict(in_processes(work, range(6), 1, batch=3)) == expected


def test_only_new_content_another_model_or_another_engine_is_segmented_again(analyst, samples, tmp_path):
    def is_new(analyst, sample):
        return analyst.analyse(sample)[0]["is_new"]

    moved = replace(samples[1], path=shutil.copy(samples[1].path, tmp_path / "moved.jpg"))
    assert is_new(analyst, samples[1])
    assert not is_new(analyst, moved)
    assert not is_new(replace(analyst, measurer="other"), moved)
    assert is_new(replace(analyst, segmenter="other"), moved)
    shutil.copy(samples[3].path, moved.path)
    assert is_new(analyst, moved)
    analyst.model.is_on_cpu = False
    assert is_new(analyst, moved)


def test_the_store_keeps_the_last_result_of_each_image_that_exists(analyst, samples):
    def run(analyst, samples):
        analyst.store.prune({str(sample.path): analyst.analyse(sample)[0]["keys"] for sample in samples})
        return len(list(analyst.store.folder.glob("*/*")))

    assert run(analyst, samples) == run(replace(analyst, segmenter="other"), samples) == 8
    samples[0].path.unlink()
    assert run(analyst, samples[1:2]) == 6


def test_a_correction_is_obeyed_without_segmenting_and_is_not_the_models_work(analyst, samples, tmp_path):
    before, files = analyst.analyse(samples[1])
    root = np.zeros(before["shape"], bool)
    root[10:14, 20:120] = True
    write_correction(tmp_path / "correction.png", Correction(root, ~root))
    after, changed = analyst.analyse(replace(samples[1], correction=tmp_path / "correction.png"))
    assert np.array_equal(decode_png(changed["mask"]) > 0, root)
    assert after["traits"]["length_px"] == pytest.approx(100, rel=0.03)
    assert (after["is_new"], after["own"], changed["own"]) == (False, before["own"], files["mask"])


def test_further_pages_are_not_dropped_and_a_bad_tracing_costs_no_image(analyst, samples, tmp_path):
    photo = Image.open(samples[1].path)
    photo.save(tmp_path / "two.tif", save_all=True, append_images=[photo])
    with pytest.raises(InputError, match="holds 2 pages"):
        analyst.analyse(replace(samples[1], path=tmp_path / "two.tif"))
    Image.new("L", (3, 3)).save(tmp_path / "small.png")
    record, _ = analyst.analyse(replace(samples[1], mask=tmp_path / "small.png"))
    assert "the mask is 3x3" in record["mask_error"]
    assert record["traits"]["length_px"] > 0


def test_the_models_crf_stands_but_for_what_the_user_sets():
    description = read_description(MODEL)
    description["settings"]["crf"] |= {"threshold": 0.8, "iterations": 7}
    assert applied_crf(description, Crf(), ()) == Crf.of_model(description["settings"]["crf"])
    changed = applied_crf(description, Crf(threshold=0.11), ())
    assert (changed.threshold, changed.iterations) == (0.11, 7)
    assert applied_crf(description, Crf(), ["iterations"]).iterations == Crf().iterations
    for key, idle in {"calibrate": True, "false_cost": 9, "smooth_weight": 9}.items():
        with pytest.raises(InputError, match=key):
            applied_crf(description, Crf(**{key: idle}), ["iterations"])


def test_faint_and_weak_roots_are_measured_where_they_are_visible(analyst):
    model, logits = analyst.model, np.full((200, 400), -6, np.float32)
    model.site = Site(1.0, 4.0, 0.1)
    for top, length, above in ((20, 300, 5), (80, 200, 1), (140, 360, -0.2)):
        logits[top : top + 4, 20 : 20 + length] = model.crf.even + above
    pixels = doubtful_pixels(model, Part((1000, 0), logits > model.crf.even, logits))
    visible = np.ones((1200, 400), bool)
    assert doubtful_lengths(model, pixels, visible) == pytest.approx({"faint_px": 360, "weak_px": 200}, abs=6)
    visible[1100:] = False
    assert doubtful_lengths(model, pixels, visible) == pytest.approx({"faint_px": 0, "weak_px": 200}, abs=6)


def test_a_damaged_entry_of_the_store_is_made_again(analyst, samples):
    before = analyst.analyse(samples[1])
    for entry, damage in zip(analyst.store.folder.glob("*/*"), (bytes(500), b""), strict=True):
        entry.write_bytes(damage)
    assert analyst.analyse(samples[1]) == before


def test_a_blank_image_is_unusable_and_a_dim_or_pale_one_is_not(analyst, samples, tmp_path):
    def analysed(levels):
        Image.fromarray(levels.clip(0, 255).astype(np.uint8)).save(tmp_path / "scan.jpg")
        return analyst.analyse(replace(samples[1], path=tmp_path / "scan.jpg"))[0]

    photo = read_image(samples[1].path)
    for levels, fault in ((np.random.default_rng(0).normal(245, 3, photo.shape), "overexposed"), (0 * photo, "dark")):
        with pytest.raises(Unusable, match=fault):
            analysed(levels)
    assert all(analysed(gain * photo)["shape"] == [128, 160] for gain in (0.4, 2.0))


def test_the_parts_of_a_huge_scan_join_without_a_seam(analyst, samples, tmp_path, monkeypatch):
    Image.fromarray(np.tile(read_image(samples[1].path), (9, 7, 1))).save(tmp_path / "scan.png")
    scan = replace(samples[1], path=tmp_path / "scan.png")
    whole, files = analyst.analyse(scan)
    for limit in ("WHOLE_PIXELS", "PART_SIDE"):
        monkeypatch.setattr(f"milcam.predict.model.{limit}", 1)
    assert len(list(analyst.model.parts(read_image(scan.path)))) >= 4
    cut, cut_files = replace(analyst, segmenter="other").analyse(scan)
    assert cut["traits"]["length_px"] == pytest.approx(whole["traits"]["length_px"], rel=0.01)
    assert Counts.of(*(decode_png(each["mask"]) > 0 for each in (files, cut_files))).metrics()["f1"] > 0.98
    assert np.abs(decode_odds(files["odds"]) - decode_odds(cut_files["odds"])).mean() < 0.1


def test_processes_that_share_one_device_give_the_same_results(analyst, samples, tmp_path, monkeypatch):
    sizes = []

    def scorer(images):
        sizes.append(len(images))
        time.sleep(len(sizes) == 1)  # the other images pile up meanwhile
        return analyst.model.engine.scorer(images)

    monkeypatch.setattr("milcam.predict.batch._gpu", lambda recipe: (scorer, "a stand-in"))
    recipe = Recipe(MODEL, analyst.model.crf, "cuda", Measuring(), analyst.store, "served", "measurer")
    records = predict_images(recipe, samples, 2, tmp_path / "results.zip")
    assert [record["traits"] for record in records] == [analyst.analyse(sample)[0]["traits"] for sample in samples]
    assert (sum(sizes), max(sizes) > 1) == (len(samples), True)


def test_an_error_on_the_device_reaches_the_process_that_asked():
    def scorer(images):
        if images[0].any():
            raise MemoryError("the card is full")
        return iter(images)

    with served(scorer) as remote:
        with pytest.raises(RuntimeError, match="the card is full"):
            next(remote([np.ones(3)]))
        assert next(remote([np.zeros(3)])).tolist() == [0, 0, 0]


def test_the_time_left_counts_the_jobs_that_wait(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv(frozen.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(countdown, "time", SimpleNamespace(monotonic=iter([0, 0, 60, 60]).__next__))
    countdown.plan(["segment"] * 12)
    with caplog.at_level("INFO"), countdown.counted("segment"), countdown.counted("segment"):
        pass
    assert caplog.messages[0] == "segment: 1 of 12 jobs are done, and about 0:05:00 is left."


def test_a_full_or_read_only_disk_has_a_plain_message_however_it_is_wrapped():
    full, wrapped = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), "a.png"), RuntimeError("unexpected pos")
    wrapped.__context__ = full
    assert plain_message(wrapped) == plain_message(full)
    assert plain_message(full).startswith("a.png: no space left on device. Free")
    assert "Copy the study" in plain_message(ValueError(f"I/O error: {os.strerror(errno.EROFS)} (os error 30)"))
    assert plain_message(KeyError("a fault of ours")) is None
