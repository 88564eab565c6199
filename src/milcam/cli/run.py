"""`milcam run`: Snakemake, with the packaged workflow and the files that it names."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from milcam.settings.places import PROFILE, WORKFLOW_ROOT

SETS_THE_CORES = re.compile(r"--(cores|jobs|profile|executor)\b|-[npkqF]*[cje]")


def run_workflow(arguments: Sequence[str]) -> NoReturn:
    """In this process, so that Ctrl-C and a kill reach Snakemake on any system."""
    from snakemake.cli import main

    sys.argv = snakemake_command(arguments)[2:]
    sys.exit(main())


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    parser = argparse.ArgumentParser("milcam run", add_help=False, allow_abbrev=False)
    parser.add_argument("-d", "--directory", type=Path, default=Path())
    study = parser.parse_known_args(arguments)[0].directory
    words, option = [], ""
    for word in (part for argument in arguments for part in _split(argument)):
        if word.startswith("-"):
            option = word
        elif option == "--profile" and word == PROFILE.parent.name:
            word = _slurm_profile(study)
        elif option.startswith("--configfile"):
            word = str(next(filter(Path.exists, (top / word for top in (Path(), study, WORKFLOW_ROOT))), word))
        words.append(word)
    cores = [] if any(map(SETS_THE_CORES.match, arguments)) else ["--cores", "all"]
    return [sys.executable, "-m", "snakemake", *cores, "--snakefile", str(WORKFLOW_ROOT / "Snakefile"), *words]


def _split(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith(("--profile=", "--configfile")) else [word]


def _slurm_profile(study: Path) -> str:
    """The study's own, before one in the current folder or the packaged one."""
    return str(next(top / PROFILE for top in (study, Path(), WORKFLOW_ROOT) if (top / PROFILE).exists()).parent)
