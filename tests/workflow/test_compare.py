import re

from support import PAPER, edit_sheet, planned, run, score

from milcam.io.files import read_table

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


def test_compare_gives_both_tables_and_a_report(trained_copy):
    one_seed = ["compare={seeds: 1}"]
    assert "train_classifier" not in planned(trained_copy, "compare", config=one_seed)
    run(trained_copy, "compare", config=one_seed)
    attention, segmentation = table(trained_copy, "attention"), table(trained_copy, "segmentation")
    assert (list(attention), list(segmentation)) == (ATTENTION, SEGMENTATION)
    assert float(segmentation["MIL-CAM + CRF"]["f1"]) == score(trained_copy, "crf")
    assert float(segmentation["MIL-CAM Th"]["f1"]) == score(trained_copy, "unet_at_fpr")
    # miSVM learns each image's tint on so few bags. Its own test has a problem that it can solve.
    assert float(segmentation["miSVM"]["fpr"]) < 0.2
    for baseline in ("MI-ACE", "MIForests"):
        assert float(segmentation[baseline]["recall"]) > 5 * float(segmentation[baseline]["fpr"]) > 0
    assert r"F1, 95 \% interval" in (trained_copy / "results/compare/tables/segmentation.tex").read_text()
    page = (trained_copy / "results/compare/report.html").read_text()
    assert set(re.findall(r'src="([^"]{0,5})', page)) == {"data:"}

    run(trained_copy, "compare", "--report", "snakemake.html", config=one_seed)
    assert "segmentation.tsv" in (trained_copy / "snakemake.html").read_text()


def test_seeds_are_averaged_under_the_paper_recipe_with_test_masks_only(study):
    edit_sheet(study / "samples.tsv", lambda row: row | {"split": "test" if row["tube"] == "1" else "train"})
    edit_sheet(study / "samples.tsv", lambda row: row if row["split"] == "test" else row | {"mask": ""})
    run(study, "compare", files=PAPER, config=["compare={seeds: 2, attention: [grad_cam], baselines: [mi_ace]}"])
    assert list(table(study, "segmentation")) == ["MI-ACE", *SEGMENTATION[-3:]]
    row = table(study, "attention")["Grad-CAM"]
    assert row["seeds"] == "2"
    assert float(row["f1_sd"]) > 0


def test_compare_needs_test_masks(study):
    edit_sheet(study / "samples.tsv", lambda row: row | {"mask": ""})
    output = run(study, "compare", succeeds=False)
    assert "Give some test images a mask" in output
    assert "Traceback" not in output
