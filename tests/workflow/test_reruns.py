import os
import re
import shutil
import subprocess
import sys

import pytest
from PIL import Image, ImageOps
from support import ROOT, command, edit_sheet, job_counts, masks_of, planned, run

from milcam.io.files import read_table, write_table
from milcam.wiring.variants import STAGES

REPORT = {"write_report"}
EVALUATION = {"score_masks", "evaluate", "write_tables"} | REPORT
MASKS = {"refine_masks", "deliver_masks"} | EVALUATION
CRF = {"export_model"} | MASKS
STUDENT = {"train_student", "segment", "map_scores", "count_scores", "quantize", "fit_threshold"} | CRF
UNET = {"train_unet"} | STUDENT
PSEUDO_LABELS = {"make_pseudo_labels"} | UNET
MILCAM = {"fit_milcam"} | PSEUDO_LABELS
BAGS = {"sample_bags"} | MILCAM
FEATURES = {"extract_features"} | BAGS
CLASSIFIER = {"train_classifier"} | FEATURES
TILING = {"make_tiles", "pack_season"} | CLASSIFIER
CHECKS = {"check_images", "gather_checks"}
SPLITS = {"save_splits", "count_scores"}


@pytest.mark.parametrize(
    ("setting", "rules"),
    [
        ("crf={iterations: 0}", set()),  # the default, though it arrives as text
        ("seed=1", TILING),
        ("tiling={scale: 0.5}", TILING),
        ("classifier={learning_rate: 1e-4}", CLASSIFIER),
        ("features={candidates: 2}", FEATURES),
        ("bags={per_level: 2}", BAGS),
        ("milcam={standardize: false}", MILCAM),
        ("pseudo_labels={least_evidence: 1}", PSEUDO_LABELS),
        ("unet={rounds: [3, 4]}", UNET),
        ("unet={student: {steps: 9}}", STUDENT),
        ("unet={season_tiles: 0}", UNET | {"pack_season"}),
        ("crf={iterations: 5}", CRF),
        ("crf={false_cost: 0.1}", CRF | {"fit_threshold"}),
        ("evaluation={fpr: 0.01}", EVALUATION),
        ("device=auto", REPORT),
    ],
)
def test_a_changed_parameter_reruns_its_stage_and_what_follows(trained, setting, rules):
    assert planned(trained, config=[setting]) == rules


@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_is_a_target_that_stops_there(example, stage):
    later = (
        CLASSIFIER,
        FEATURES,
        BAGS,
        MILCAM,
        PSEUDO_LABELS,
        UNET,
        UNET - {"train_unet", "train_student"},
        EVALUATION | {"map_scores", "count_scores"},
    )
    after = dict(zip(STAGES, [*later, REPORT | {"deliver_masks", "export_model"}], strict=True))[stage]
    after = after | ({"pack_season"} if "train_unet" in after else set())
    assert planned(example, stage) - {"save_splits"} == (CHECKS | TILING | {stage}) - after


def row_in(study, split):
    image = next(row["image"] for row in read_table(study / "results/tables/splits.tsv") if row["split"] == split)
    return next(row for row in read_table(study / "samples.tsv") if row["image"] == image)


def replace_with_older(path):
    ImageOps.mirror(Image.open(path)).save(path)
    os.utime(path, (1e9, 1e9))


@pytest.mark.parametrize(
    ("split", "column", "rules"),
    [
        ("train", "image", SPLITS | CHECKS | TILING),
        ("test", "image", SPLITS | MASKS | {"segment", "map_scores"}),
        ("test", "mask", SPLITS | EVALUATION),
        ("train", "mask", SPLITS | EVALUATION),
    ],
)
def test_a_replaced_file_reruns_what_depends_on_it(trained_copy, split, column, rules):
    replace_with_older(trained_copy / row_in(trained_copy, split)[column])
    assert planned(trained_copy) == rules


def test_a_changed_label_retrains_and_a_reordered_sheet_reruns_nothing(trained_copy):
    sheet, target = trained_copy / "samples.tsv", row_in(trained_copy, "train")
    write_table(sheet, read_table(sheet)[::-1])
    assert planned(trained_copy) == set()
    opposite = {"root": "soil", "soil": "root"}[target["label"]]
    edit_sheet(sheet, lambda row: row | {"label": opposite} if row == target else row)
    assert planned(trained_copy) == SPLITS | CHECKS | TILING


@pytest.mark.parametrize(
    ("output", "rules"), [("unet/main/network.safetensors", UNET), ("evaluation/main/scores-0.json", EVALUATION)]
)
def test_a_rerun_that_failed_is_taken_up_again(trained_copy, output, rules):
    (trained_copy / "results/stages" / output).unlink()  # as Snakemake does to a failed job's
    assert planned(trained_copy) == rules


def test_a_new_visit_or_a_test_label_retrains_only_on_request(trained_copy):
    sheet, held_out = trained_copy / "samples.tsv", row_in(trained_copy, "test")
    shutil.copy(trained_copy / held_out["image"], trained_copy / "new.jpg")
    rows = [row | {"label": ""} if row == held_out else row for row in read_table(sheet)]
    write_table(sheet, [*rows, held_out | {"image": "new.jpg", "label": "", "mask": ""}])
    assert planned(trained_copy) & UNET <= MASKS | {"segment", "map_scores", "count_scores"}
    assert planned(trained_copy, "--forcerun", "pack_season") & CLASSIFIER == UNET


@pytest.fixture
def checkout(tmp_path):
    """As after an upgrade, every file is new."""
    for folder in ("src", "workflow", "config", "envs", "profiles"):
        shutil.copytree(ROOT / folder, tmp_path / folder, copy_function=shutil.copy)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    return tmp_path


def test_edited_comments_docstrings_and_unused_code_rerun_nothing(trained, checkout):
    for source in [*checkout.glob("src/**/*.py"), *checkout.glob("workflow/scripts/*.py")]:
        edited = re.sub(r'(^|:\n +)"""', r'\1"""Edited. ', source.read_text())
        source.write_text(f"# edited\n{edited}" + "\n\ndef unused():\n    pass\n" * (source.parent.name == "io"))
    (dates := checkout / "src/milcam/sheets/dates.py").write_text(dates.read_text() + "print(end='')\n")
    assert planned(trained, root=checkout) == set()


@pytest.mark.parametrize(
    ("module", "rules"),
    [
        ("report/page.py", REPORT),
        ("report/templates/base.html", REPORT),
        ("scoring/scores.py", EVALUATION | {"count_scores"}),
        ("masks/crf.py", MASKS),
        ("lessons/drawing.py", CLASSIFIER),  # reached only through other modules
    ],
)
def test_edited_code_reruns_the_rules_that_use_it(trained, checkout, module, rules):
    with (checkout / "src/milcam" / module).open("a") as source:
        source.write("\nprint(end='')\n")
    assert planned(trained, root=checkout) == rules


def test_labels_given_during_a_run_wait_for_the_next(study, trained):
    sheet, unused = study / "samples.tsv", row_in(trained, "train")
    with subprocess.Popen(command(study), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as running:
        while "Job stats" not in running.stdout.readline():
            assert running.poll() is None
        shutil.copy(study / unused["image"], study / "new.jpg")
        rows = [row | {"label": ""} if row == unused else row for row in read_table(sheet)]
        write_table(sheet, [*rows, unused | {"image": "new.jpg"}])
        output = running.stdout.read()
    assert running.returncode == 0, output[-4000:]
    assert masks_of(study) == masks_of(trained)
    for table in ("splits", "scores", "bag_accuracy"):
        assert read_table(study / f"results/tables/{table}.tsv") == read_table(trained / f"results/tables/{table}.tsv")

    run(study, "tiling")
    assert "new.jpg" in (study / "results/stages/tiling/main/tiles.json").read_text()
    assert read_table(study / "results/tables/splits.tsv")[:-1] == read_table(trained / "results/tables/splits.tsv")


def test_mending_a_broken_test_mask_retrains_nothing(trained_copy):
    mask = trained_copy / row_in(trained_copy, "test")["mask"]
    content = mask.read_bytes()
    mask.write_bytes(b"broken")
    assert mask.name in run(trained_copy, succeeds=False)
    mask.write_bytes(content)
    assert planned(trained_copy) == SPLITS | EVALUATION


def test_a_sweep_shares_upstream_results(trained_copy):
    output = run(trained_copy, "sweep", config=["sweep={crf: {iterations: [0, 5], threshold: [auto, 0.995]}}"])
    assert job_counts(output) == dict(
        fit_threshold=1, refine_masks=3, score_masks=3, evaluate=3, deliver_variant_masks=4, write_sweep=1, sweep=1
    )
    rows = read_table(trained_copy / "results/sweep/tables/scores.tsv")
    assert [row["crf.iterations"] for row in rows] == ["0", "0", "5", "5"]
    assert float(rows[1]["test_recall"]) < float(rows[0]["test_recall"])
    assert masks_of(trained_copy, "results/sweep/variants/main/masks") == masks_of(trained_copy)
    assert "image/svg+xml" in (trained_copy / "results/sweep/report.html").read_text()


def test_twenty_thousand_images_make_few_jobs_and_import_nothing_heavy(tmp_path):
    rows = [
        {"image": f"{n}.jpg", "label": ("root", "soil")[n % 2], "mask": "0.jpg", "tube": n // 50} for n in range(20_000)
    ]
    for row in rows:
        (tmp_path / row["image"]).touch()
    write_table(tmp_path / "samples.tsv", rows)
    traced = [sys.executable, "-X", "importtime", *command(tmp_path, "--dry-run")[1:]]
    done = subprocess.run(traced, capture_output=True, text=True, check=True)
    assert 100 < sum(job_counts(done.stdout).values()) < 350
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "milcam.study.manifest" in imported
    assert not imported & {"torch", "cv2", "scipy", "matplotlib", "skimage"}
