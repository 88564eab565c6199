import re
from collections import Counter

import yaml
from support import ROOT, run

from milcam.wiring.sizing import in_a_group

GROUPS = yaml.safe_load((ROOT / "slurm/config.yaml").read_text())["groups"]


def test_a_group_stays_within_a_day_on_its_last_retry(study):
    with (study / "film.mp4").open("wb") as film:
        film.truncate(10**9)
    (study / "points.csv").write_text("frame,x,y\n0,5,5\n")
    (study / "sequences.csv").write_text("name,frames,points,truth\nfilm,film.mp4,points.csv,film.mp4\n")
    options = ["--dry-run", "--attempt=3", "--groups", *(f"{rule}={group}" for rule, group in GROUPS.items())]
    output = run(study, "all", "track", *options, config=["sequences=sequences.csv"])
    minutes = {rule: int(time) for rule, time in re.findall(r"rule (\w+):\n(?:.+\n)*?.*runtime=(\d+)", output)}
    totals = Counter()
    for rule in minutes.keys() & GROUPS:
        totals[GROUPS[rule]] += minutes[rule]
    assert 23 * 60 < totals["follow"] == max(totals.values()) <= 24 * 60


def test_a_group_shares_its_day_by_need():
    assert in_a_group(1200, 1600, 1) == 3 * in_a_group(400, 1600, 1) == 18 * 60


def test_one_machine_runs_one_gpu_job_at_a_time(study):
    assert re.search(r"Provided resources: gpu=\D*1\b", run(study, "save_splits", config=["device=cuda"]))
