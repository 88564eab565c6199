import shutil

import numpy as np
import pytest
from PIL import Image
from support import edit_sheet, masks_of, planned, run

import milcam
from milcam.audit.folder import Folder
from milcam.io.files import read_table, write_table
from milcam.io.images import decode_png
from milcam.masks.corrections import Correction, write_correction


def test_traced_lengths_of_the_sample_alone_bound_the_total(study, trained):
    def predict(*config):
        return run(study, "predict", config=[f"model={trained}/results/model", "images=images", *config])

    edit_sheet(study / "samples.tsv", lambda row: row | {"mask": ""})  # they would answer the audit
    assert "20 of the 20 images in audit.tsv have no answer" in predict("audit={size: 20}")
    drawn = read_table(study / "results/predict/audit.tsv")
    assert len({row["image"] for row in drawn if 0 < float(row["probability"]) <= 1}) == 20
    assert read_table(study / "results/predict/summary.tsv")[0]["audited_length_px"] == ""

    # Twice the true length, so that only an estimate that follows the answers can hold it.
    true = {path.stem: 2 * milcam.measure(np.asarray(Image.open(path)))["length_px"] for path in study.glob("masks/*")}
    write_table(study / "traced.tsv", [{"image": row["image"], "length_px": true[row["image"][:-4]]} for row in drawn])
    shutil.rmtree(study / "results")
    predict("traced_lengths=traced.tsv", "seed=5")
    assert [row["image"] for row in read_table(study / "results/predict/audit.tsv")] == [row["image"] for row in drawn]
    row = {
        key: float(cell or "nan")
        for key, cell in read_table(study / "results/predict/summary.tsv")[0].items()
        if "length" in key
    }
    assert row["length_px"] < row["audited_length_px_low"] < sum(true.values()) < row["audited_length_px_high"]
    assert row["audited_length_mm_high"] == pytest.approx(0.05 * row["audited_length_px_high"], rel=1e-4)


def test_masks_obey_every_correction_and_only_train_images_teach(trained_copy, trained):
    root, soil = np.zeros((2, 128, 160), bool)
    root[10:14], soil[60:] = True, True
    names = {
        row["split"]: row["result"].removeprefix("masks/") for row in read_table(trained / "results/tables/splits.tsv")
    }
    write_correction(trained_copy / "corrections" / names["test"], Correction(root, soil))
    assert not planned(trained_copy) & {"relearn", "train_unet", "segment"}
    run(trained_copy)
    before, after = (decode_png(masks_of(study)[names["test"]]) > 0 for study in (trained, trained_copy))
    assert np.array_equal(after, (before | root) & ~soil)
    assert read_table(trained_copy / "results/tables/scores.tsv") == read_table(trained / "results/tables/scores.tsv")

    write_correction(trained_copy / "corrections" / names["train"], Correction(root, soil))
    assert planned(trained_copy) & {"relearn", "train_unet", "fit_threshold", "export_model"} == {
        "relearn",
        "export_model",
    }
    stratum = {
        "units": [names["train"][:-4] + "/1/0_0_160_128"],
        "weights": [1],
        "tickets": [1],
        "share": 1,
        "drawn": 1,
    }
    Folder(trained_copy / "audit").save([stratum])
    assert "relearn" not in planned(trained_copy)
