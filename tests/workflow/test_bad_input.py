import os

import pytest
from PIL import Image, ImageOps
from support import edit_sheet, run

from milcam.io.files import read_table


def refusal(study, *arguments, **options):
    output = run(study, *arguments, succeeds=False, **options)
    assert "Traceback" not in output
    assert output.count("milcam: ") == 1
    assert not list(study.glob("results/stages/classifier/*/network.safetensors"))
    return output


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: row | {"image": row["image"].replace("T002_L001", "gone")}, "samples.tsv, row 6: image"),
        (lambda row: row | {"label": row["label"].replace("soil", "dirt")}, "row 2: unknown label 'dirt'"),
        (lambda row: row | {"label": "root"}, "no soil example"),
    ],
)
def test_a_bad_sheet_is_refused_before_any_job(study, change, message):
    edit_sheet(study / "samples.tsv", change)
    assert message in refusal(study)
    assert not (study / "results/stages").exists()


def test_every_unreadable_file_is_named_at_once(study):
    rows = read_table(study / "samples.tsv")
    (study / rows[0]["image"]).write_text("not a picture")
    cut_short = study / rows[9]["image"]
    cut_short.write_bytes(cut_short.read_bytes()[:2000])
    Image.new("L", (10, 10)).save(study / rows[3]["mask"])
    ImageOps.invert(Image.open(study / rows[5]["mask"]).convert("L")).save(study / rows[5]["mask"])
    output = refusal(study)
    assert f"{rows[5]['mask']}: nearly all of it is white" in output
    for name in (rows[0]["image"], rows[9]["image"], f"{rows[3]['mask']}: the mask is 10x10"):
        assert name in output


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("crf={iteration: 5}", "Did you mean iterations?"),
        ("crf={iterations: many}", "crf.iterations"),
        ("sweep={crf: {nothing: [1]}}", "Unknown config key crf.nothing"),
        ("classifier={weights: gone.safetensors}", "no file gone.safetensors"),
    ],
)
def test_a_bad_config_is_refused(study, setting, message):
    assert message in refusal(study, config=[setting])


def test_a_job_that_cannot_use_its_gpu_fails_at_once(study):
    environment = os.environ | {"SLURM_JOB_GPUS": "0", "CUDA_VISIBLE_DEVICES": ""}
    output = refusal(study, "classifier", config=["device=auto"], env=environment)
    assert "Slurm gave this job a GPU" in output
    assert "device=cpu" in output
