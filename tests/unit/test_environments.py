import ast
import re
import sys
from functools import cache

import pytest
import yaml
from support import ROOT, config_with

from milcam.nets.gpus import OLDER_BUILD
from milcam.nets.weights import REVISIONS

DISTRIBUTIONS = {
    "PIL": "pillow",
    "cv2": "opencv-python-headless",
    "pydensecrf": "pydensecrf2",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def pins(name):
    return set(yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"][-1]["pip"])


@pytest.mark.parametrize("name", ["core", "torch"])
def test_cluster_jobs_run_the_versions_that_are_tested(name):
    assert pins(name) <= set((ROOT / "constraints.txt").read_text().split())


@cache
def packages_loaded_by(source, in_functions):
    found, tree = set(), ast.parse(source.read_text())
    for node in ast.walk(tree) if in_functions else tree.body:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            parts = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
            top = ROOT / "src" if parts[0] == "milcam" else ROOT / "workflow/scripts"
            own = [top.joinpath(*parts[: end + 1]).with_suffix(".py") for end in range(len(parts))]
            if own := [path for path in own if path.is_file()]:
                found |= packages_loaded_by(own[-1], in_functions)
            elif parts[0] not in (*sys.stdlib_module_names, "milcam"):
                found.add(DISTRIBUTIONS.get(parts[0], parts[0].replace("_", "-")))
    return found


def test_each_rules_environment_has_what_its_script_imports():
    rules = "\n".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    scripts = re.findall(r'conda:\s+(.+)(?:\n    .*)*?\s+script:\s+"\.\./(.+)"', rules)
    assert len(scripts) == rules.count("script:")
    have = {name: {pin.partition("==")[0] for pin in pins(name)} for name in ("core", "torch")}
    missing = {}
    for environment, script in scripts:
        name = "core" if "core" in environment else "torch"
        # Functions import the networks' libraries late, so that the other rules need none.
        if lacking := packages_loaded_by(ROOT / "workflow" / script, name == "torch") - have[name]:
            missing[script] = lacking
    assert not missing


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
