"""The shipped profile on a real Slurm, with real conda environments, from a host that has only Snakemake."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from one_node import one_node_slurm
from support import ROOT, TINY, masks_of

from milcam.io.files import read_json, read_table
from milcam.io.images import decode_png

pytestmark = pytest.mark.cluster

TOOLS = ROOT / ".cluster"
GPU_RULES = {"train_classifier", "extract_features", "make_pseudo_labels", "train_unet", "segment", "map_scores"}
GPU_RULES |= {"train_student"}
# This cluster keeps no accounts, and nobody else is waiting for its scheduler.
TEST_CLUSTER = [
    "--slurm-no-account",
    "--slurm-status-command=squeue",
    "--slurm-init-seconds-before-status-checks=1",
    "--seconds-between-status-checks=1",
    "--max-threads=2",
    f"--conda-prefix={TOOLS / 'envs'}",
]
# Loaded by every Python that the jobs start. It makes one rule need more than its first request, and less than twice.
GREEDY_JOB = """
import sys, time
if any(word.endswith("export_model.py") for word in sys.orig_argv):
    ballast = b"x" * 1_900_000_000
    time.sleep(5)
"""


@pytest.fixture(scope="module")
def cluster():
    with tempfile.TemporaryDirectory() as state, one_node_slurm(Path(state)) as inside:
        yield inside


@pytest.fixture(scope="module")
def snakemake_in(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    study = shutil.copytree(example, folder / "study")
    (user_site := folder / "lib/python3.11/site-packages").mkdir(parents=True)
    (user_site / "usercustomize.py").write_text(GREEDY_JOB)
    others = [entry for entry in os.environ["PATH"].split(":") if not entry.startswith(str(ROOT / ".venv"))]
    path = ":".join([str(TOOLS / "host/bin"), *others, str(TOOLS / "conda/bin")])

    def run(inside, *arguments, device="cpu", config=()):
        words = [
            "snakemake",
            *arguments,
            "--profile",
            "slurm",
            *TEST_CLUSTER,
            "--directory",
            study,
            "--configfile",
            TINY,
        ]
        return subprocess.run(
            [*inside, *words, "--config", "samples=samples.tsv", f"device={device}", *config],
            cwd=ROOT,
            env=os.environ | {"PATH": path, "PYTHONUSERBASE": str(folder)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1500,
        )

    run.study = study
    return run


@pytest.fixture(scope="module")
def jobs(cluster, snakemake_in):
    """Run the workflow, and return Slurm's own record of each job."""
    for done in (snakemake_in([], "--conda-create-envs-only"), snakemake_in(cluster)):
        assert done.returncode == 0, done.stdout[-8000:]
    listing = subprocess.check_output([*cluster, "scontrol", "--oneliner", "show", "job"], text=True)
    return [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in listing.splitlines()]


def rule_of(job):
    return re.sub(r"^rule_|_wildcards.*", "", job["Comment"])


def test_only_the_rules_that_use_a_gpu_ask_for_one(jobs):
    assert {rule_of(job) for job in jobs if "gpu" in job.get("TresPerJob", "")} == GPU_RULES


def test_short_jobs_are_grouped(jobs):
    assert not {rule_of(job) for job in jobs} & {"sample_bags", "fit_milcam", "evaluate", "write_tables"}
    assert len(jobs) < 20, "18 submissions and one retry"


def test_a_job_that_ran_out_of_memory_is_retried_with_more(jobs):
    first, second = sorted((job for job in jobs if rule_of(job) == "export_model"), key=lambda job: int(job["JobId"]))
    assert (first["MinMemoryNode"], second["MinMemoryNode"]) == ("1500M", "3000M")
    assert first["JobState"] != "COMPLETED" == second["JobState"]


def test_the_masks_agree_with_a_local_run(jobs, snakemake_in, trained):
    there, here = (
        np.stack([decode_png(content) > 0 for _, content in sorted(masks_of(study).items())])
        for study in (snakemake_in.study, trained)
    )
    assert (there & here).sum() / (there | here).sum() > 0.95
    assert read_json(snakemake_in.study / "results/run.json")["device"].startswith("CPU")


def test_compare_runs_in_its_environments(jobs, cluster, snakemake_in):
    few = "compare={seeds: 1, attention: [grad_cam], baselines: [mi_ace]}"
    done = snakemake_in(cluster, "compare", config=[few])
    assert done.returncode == 0, done.stdout[-8000:]
    for table, method in (("attention", "Grad-CAM"), ("segmentation", "MI-ACE")):
        rows = read_table(snakemake_in.study / f"results/compare/tables/{table}.tsv")
        assert next(float(row["f1"]) for row in rows if row["method"] == method) > 0


def test_a_gpu_that_does_not_work_stops_the_job(jobs, cluster, snakemake_in):
    done = snakemake_in(cluster, "features", "--forcerun", "extract_features", "--retries=0", device="auto")
    assert done.returncode != 0
    assert "Slurm gave this job a GPU" in done.stdout


def test_predict_turnover_and_track_run_in_their_environments(jobs, cluster, snakemake_in):
    study = snakemake_in.study
    for image in list(study.glob("images/*")):
        shutil.copy(image, image.with_name(image.name.replace("06.15_120000_001", "06.29_120000_002")))
    (study / "points.csv").write_text("frame,x,y\n0,40,40\n5,60,60\n")
    (study / "sequences.csv").write_text("name,frames,points\nfilm (1),images,points.csv\n")
    (study / "config").mkdir()
    (study / "config/config.yaml").write_text("images: images\nsequences: sequences.csv\n")
    done = snakemake_in(cluster, "predict", "turnover", "track")
    assert done.returncode == 0, done.stdout[-8000:]
    assert len(masks_of(study, "results/predict/masks")) == len(masks_of(study, "results/track/film (1)/masks")) == 64
    assert len(read_table(study / "results/turnover/alignment.tsv")) == 64
