import os
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file
from sklearn.metrics import f1_score
from support import PAPER, edit_sheet, masks_of, run, score

from milcam import measure
from milcam.example import write_example
from milcam.io.files import read_json, read_table, write_table


def test_the_default_recipe_learns_the_example(trained):
    assert score(trained, "crf") > 0.75
    assert len(masks_of(trained)) == 32


def test_the_reported_f1_is_that_of_the_delivered_files(trained):
    rows = [row for row in read_table(trained / "results/tables/splits.tsv") if row["split"] == "test"]
    truth, delivered = (
        np.concatenate([np.asarray(Image.open(folder / row["result"])).ravel() for row in rows])
        for folder in (trained, trained / "results")
    )
    assert set(delivered) == {0, 255}
    assert score(trained, "crf") == pytest.approx(f1_score(truth > 0, delivered > 0), abs=1e-5)


def test_model_record_and_report_are_complete(trained):
    results = trained / "results"
    assert load_file(results / "model/weights.safetensors")
    assert read_json(results / "model/model.json")["format_version"] == 2
    record = read_json(results / "run.json")
    assert record["device"].startswith("CPU")
    assert record["config"]["classifier"]["rounds"] == [60, 20]
    assert "torch" in record["stages"]["unet"]["versions"]
    addresses = re.findall(r'(?:src|href)="([^"]{0,5})', (results / "report.html").read_text())
    assert len(addresses) > 40
    assert set(addresses) == {"data:"}
    assert read_table(results / "tables/image_scores.tsv")[0]["mm_per_px"] == "0.05"


def test_without_masks_the_same_seed_delivers_the_same_masks_and_model(study, trained):
    edit_sheet(study / "samples.tsv", lambda row: row | {"mask": ""})
    shutil.rmtree(study / "masks")
    run(study)
    assert masks_of(study) == masks_of(trained)
    for name in ("weights.safetensors", "model.json"):
        assert (study / "results/model" / name).read_bytes() == (trained / "results/model" / name).read_bytes()
    assert read_table(study / "results/tables/scores.tsv") == []
    assert "held-out labels matched" in (study / "results/report.html").read_text()


def test_the_paper_recipe_runs_on_tile_labels_and_awkward_names(study):
    (study / "other {x}").mkdir()
    rows = read_table(study / "samples.tsv")
    twin = "other {x}/" + os.path.basename(rows[0]["image"])
    shutil.copy(study / rows[1]["image"], study / twin)
    write_table(study / "samples.tsv", [*rows, rows[1] | {"image": twin, "note": "<script>alert(1)</script>"}])
    halves = []
    for row in rows:
        truth = np.asarray(Image.open(study / row["mask"]))
        for x in (0, 80):
            label = "root" if truth[:, x : x + 80].any() else "soil"
            halves.append({"image": row["image"], "x": x, "y": 0, "width": 80, "height": 128, "label": label})
    write_table(study / "tiles.tsv", halves)
    run(study, files=PAPER, config=["tile_labels=tiles.tsv"])
    assert len(masks_of(study)) == 33
    stages = {row["stage"] for row in read_table(study / "results/tables/scores.tsv")}
    assert stages >= {"attention", "unet_at_fpr", "unet_argmax", "crf"}
    assert "<script>" not in (study / "results/report.html").read_text()


def test_training_from_masks_skips_the_weak_stages(study):
    run(study, config=["supervision=masks"])
    assert score(study, "crf") > 0.75
    assert not (study / "results/stages/classifier").exists()


def test_roots_darker_than_the_soil_are_learned(tmp_path):
    write_example(tmp_path, tubes=8, size=(160, 128), dark_roots=True)
    run(tmp_path, config=["classifier={rounds: [160, 40]}"])
    assert read_json(tmp_path / "results/model/model.json")["site"]["dark_share"] > 0.5
    assert score(tmp_path, "crf") > 0.75


def test_calibration_is_an_option_with_its_own_row(trained_copy, trained):
    run(trained_copy, config=["crf={calibrate: true}"])
    assert score(trained_copy, "crf_calibrated", "val") >= score(trained, "crf", "val")
    chosen = read_json(trained_copy / "results/stages/crf/main/calibration.json")["threshold"]
    assert read_json(trained_copy / "results/model/model.json")["settings"]["crf"]["threshold"] == chosen


def test_hundreds_of_short_thin_roots_keep_their_length(tmp_path):
    write_example(tmp_path, tubes=8, size=(160, 128), short_roots=True)
    longer = ["classifier={rounds: [160, 40]}", "unet={rounds: [30, 90], student: {steps: 400, width: 32}}"]
    run(tmp_path, "crf", config=longer)
    true, found = (
        [measure(np.asarray(Image.open(path))) for path in folder.glob("masks/*.png")]
        for folder in (tmp_path, tmp_path / "results")
    )
    assert sum(traits["tips"] for traits in true) > 2 * 200
    assert sum(traits["length_px"] for traits in found) / sum(traits["length_px"] for traits in true) == pytest.approx(
        1, abs=0.3
    )
