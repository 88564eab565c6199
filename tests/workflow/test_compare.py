import re
from pathlib import Path
from zipfile import ZipFile

import cv2
import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import f1_score
from support import PAPER, edit_sheet, job_counts, run

from milcam.io.files import read_table
from milcam.nets.network import load_network

ATTENTION = ["CAM", "Grad-CAM", "Grad-CAM++", "SMOOTHGRAD", "Smooth Grad-CAM++", "Score-CAM", "MIL-CAM"]
SEGMENTATION = [
    "U-Net",
    "argmax U-Net",
    "MI-ACE",
    "miSVM",
    "MIForests",
    "MIL-CAM Th",
    "argmax MIL-CAM",
    "MIL-CAM + CRF",
]


def table(study, name):
    return {row["method"]: row for row in read_table(study / f"results/compare/tables/{name}.tsv")}


def finds_roots(row):
    return float(row["recall"]) > max(0.2, 5 * float(row["fpr"]))


def f1_on_test(study, masks):
    names = [
        Path(row["image"]).stem for row in read_table(study / "results/tables/splits.tsv") if row["split"] == "test"
    ]
    with ZipFile(masks) as archive:
        found = [np.asarray(Image.open(archive.open(f"{name}.png"))) > 0 for name in names]
    true = [np.asarray(Image.open(study / f"masks/{name}.png")) > 0 for name in names]
    return f1_score(np.ravel(true), np.ravel(found))


def test_compare_gives_both_tables_and_a_report(trained_copy):
    one_seed = ["compare={seeds: 1}"]
    jobs = job_counts(run(trained_copy, "compare", config=one_seed))
    assert jobs["train_classifier"] == 1, "Table 1's own"
    assert jobs["train_unet"] == 2, "one that never sees a test image, and one from masks"
    (classifier,) = trained_copy.glob("results/stages/classifier/classifier*/network.safetensors")
    assert not load_network(classifier).architecture.decoder
    attention, segmentation = table(trained_copy, "attention"), table(trained_copy, "segmentation")
    assert (list(attention), list(segmentation)) == (ATTENTION, SEGMENTATION)
    (masks,) = trained_copy.glob("results/stages/crf/*season_tiles-0*/masks-0.zip")
    assert float(segmentation["MIL-CAM + CRF"]["f1"]) == pytest.approx(f1_on_test(trained_copy, masks), abs=1e-5)
    assert finds_roots(segmentation["MIL-CAM Th"])
    # On so few bags, miSVM learns each image's tint. The next test takes the tints away.
    assert finds_roots(segmentation["MI-ACE"])
    assert finds_roots(segmentation["MIForests"])
    assert len(read_table(trained_copy / "results/compare/tables/findings.tsv")) == 3
    assert r"F1, 95 \% interval" in (trained_copy / "results/compare/tables/segmentation.tex").read_text()
    page = (trained_copy / "results/compare/report.html").read_text()
    assert set(re.findall(r'src="([^"]{0,5})', page)) == {"data:"}

    run(trained_copy, "compare", "--report", "snakemake.html", config=one_seed)
    assert "segmentation.tsv" in (trained_copy / "snakemake.html").read_text()


def test_seeds_are_averaged_under_the_paper_recipe_with_test_masks_only(study):
    edit_sheet(study / "samples.tsv", lambda row: row | {"split": "test" if row["tube"] == "1" else "train"})
    edit_sheet(study / "samples.tsv", lambda row: row if row["split"] == "test" else row | {"mask": ""})
    for path in (study / "images").iterdir():
        image = cv2.imread(str(path))
        cv2.imwrite(str(path), (image - np.median(image, axis=(0, 1)) + 90).clip(0, 255).astype(np.uint8))
    methods = "compare={seeds: 2, attention: [grad_cam], baselines: [mi_svm]}"
    assert job_counts(run(study, "compare", files=PAPER, config=[methods]))["train_classifier"] == 2
    assert list(table(study, "segmentation")) == ["miSVM", *SEGMENTATION[-3:]]
    assert finds_roots(table(study, "segmentation")["miSVM"])
    row = table(study, "attention")["Grad-CAM"]
    assert row["seeds"] == "2"
    assert float(row["f1_sd"]) > 0


def test_compare_needs_test_masks(study):
    edit_sheet(study / "samples.tsv", lambda row: row | {"mask": ""})
    output = run(study, "compare", succeeds=False)
    assert "Give some test images a mask" in output
    assert "Traceback" not in output
