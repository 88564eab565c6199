"""Running the real workflow from tests."""

import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from milcam.io.files import read_table, write_table
from milcam.settings.loading import read_yaml, resolve

ROOT = Path(__file__).parent.parent
TINY = ROOT / "tests/configs/tiny.yaml"
PAPER = (ROOT / "config/paper.yaml", ROOT / "tests/configs/tiny_paper.yaml")


def config_with(*files, **changes):
    return resolve(*map(read_yaml, files), changes)


def command(study, *arguments, config=(), files=(TINY,), root=ROOT):
    places = ["--snakefile", root / "Snakefile", "--directory", study, "--configfile", *files]
    words = [sys.executable, "-m", "snakemake", *arguments, "--cores", 2, *places]
    return [*map(str, words), "--config", "samples=samples.tsv", "device=cpu", *config]


def run(study, *arguments, succeeds=True, env=None, **options):
    """Return all that it printed."""
    done = subprocess.run(
        command(study, *arguments, **options), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=env
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
    return done.stdout


def job_counts(output):
    table = output.partition("Job stats:")[2].partition("total")[0]
    return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", table, re.MULTILINE)}


def planned(study, *arguments, **options):
    return set(job_counts(run(study, *arguments, "--dry-run", **options))) - {"all"}


def edit_sheet(sheet, change):
    write_table(sheet, [change(row) for row in read_table(sheet)])


def masks_of(study, folder="results/masks"):
    return {path.name: path.read_bytes() for path in (study / folder).iterdir() if path.suffix == ".png"}


def sequence_files(folder):
    names = "frames labels superpixels pairs starts points features maps"
    return SimpleNamespace(**{name: folder / f"{name}.npy" for name in names.split()})


def score(study, stage, split="test", metric="f1"):
    rows = read_table(study / "results/tables/scores.tsv")
    return next(float(row[metric]) for row in rows if (row["stage"], row["split"]) == (stage, split))
