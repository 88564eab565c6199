import re

import pytest
import yaml
from support import ROOT, config_with

from milcam.nets.gpus import OLDER_BUILD
from milcam.nets.weights import REVISIONS


def pins(name):
    return set(yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"][-1]["pip"])


@pytest.mark.parametrize("name", ["core", "torch"])
def test_cluster_jobs_run_the_versions_that_are_tested(name):
    assert pins(name) <= set((ROOT / "constraints.txt").read_text().split())


def test_the_environment_for_older_gpus_differs_in_torch_alone():
    assert {pin.partition("==")[0] for pin in pins("torch") ^ pins("torch_older_gpu")} == {"torch", "torchvision"}
    assert all(pin in OLDER_BUILD for pin in pins("torch_older_gpu") - pins("torch"))
    assert not [rules.name for rules in ROOT.glob("workflow/rules/*.smk") if "envs/torch" in rules.read_text()]


def test_the_default_encoders_are_pinned():
    config = config_with()
    assert {f"timm/{section.encoder}" for section in (config.classifier, config.tracking.features)} <= set(REVISIONS)


def test_the_profile_names_every_rule_that_takes_a_gpu():
    rules = "\n".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk")).split("\nrule ")
    on_gpu = {re.search(r"(\w+):\n", rule)[1] for rule in rules if "gpu=1" in rule}
    assert on_gpu == set(yaml.safe_load((ROOT / "slurm/config.yaml").read_text())["set-resources"])
