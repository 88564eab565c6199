# The config, and the helpers that every rule uses. Nothing here imports a heavy library.

import hashlib
import os
import sys
from datetime import datetime
from functools import cache, wraps
from pathlib import Path

# In a checkout, jobs run the library beside this workflow, so no environment needs milcam installed.
LIBRARY = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent.parent.joinpath("src")
if LIBRARY.joinpath("milcam").is_dir():
    sys.path.insert(0, str(LIBRARY))
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")])))

from milcam.errors import InputError, plain_message
from milcam.io.files import read_table, write_json
from milcam.parallel import prepare_process
from milcam.provenance import versions
from milcam.settings.loading import from_command_line, load_settings, read_yaml
from milcam.settings.places import WORKFLOW_ROOT
from milcam.study.loading import load_study, remember_splits, require_examples
from milcam.study.manifest import into_shards, shard_count, stamp
from milcam.wiring import countdown, frozen
from milcam.wiring.sources import code_digest, module_digest
from milcam.wiring.variants import MAIN, SHARED_KEYS, STAGES, Variants, sweep_grid


def plainly(function):
    """Stop with the message of bad input or a full disk alone. Snakemake would wrap it in a traceback."""

    @wraps(function)
    def guarded(*arguments):
        try:
            return function(*arguments)
        except (InputError, OSError) as error:
            sys.exit(f"milcam: {plain_message(error) or error}")

    return guarded


prepare_process()
if workflow.is_main_process:
    plainly(frozen.start_manifest)()


envvars:
    "MILCAM_MANIFEST",


def from_manifest(part):
    """The run's first process resolves it, once. A cluster job that loads this workflow anew reads the result."""
    return lambda resolve: cache(plainly(lambda: part.write(resolve()) if workflow.is_main_process else part.read()))


@from_manifest(frozen.SETTINGS)
def given_settings():
    """Files and arguments are read again, because Snakemake has guessed their values' types."""
    if not workflow.modifier.is_main_snakefile():
        return load_settings(config)
    files = [read_yaml(Path(path)) for path in workflow.overwrite_configfiles]
    return load_settings(config, *files, *from_command_line(workflow.config_settings.config_args))


SETTINGS = given_settings()
VARIANTS = Variants(SETTINGS)
SWEEP = plainly(lambda: {VARIANTS.add(values): values for values in sweep_grid(SETTINGS.sweep)})()
config.update(SETTINGS.plain())


wildcard_constraints:
    variant=r"[A-Za-z0-9._-]+",
    shard=r"\d+",
    method=r"\w+",


@from_manifest(frozen.STUDY)
def study():
    loaded = load_study(SETTINGS)
    if not workflow.dryrun:
        remember_splits(loaded, SETTINGS)
    return loaded


@cache
def shards(kind):
    return into_shards(study().selection(kind))


def shard(kind, wildcards):
    return shards(kind)[int(wildcards.shard)]


def variant_of(wildcards):
    return wildcards.get("variant", MAIN)


def config_of(wildcards):
    return VARIANTS[variant_of(wildcards)]


def settings(section):
    """One stage's own section, so that a change elsewhere does not rerun it."""
    return lambda wildcards: config_of(wildcards).plain()[section]


def stage_file(variant, stage, name):
    return f"results/stages/{stage}/{VARIANTS.up_to(variant, stage)}/{name}"


def upstream(stage, name):
    """A file of an earlier stage, from the variant that serves this job's."""
    return lambda wildcards: stage_file(variant_of(wildcards), stage, name.format(**wildcards))


def every_shard(stage, name, kind="all"):
    return lambda wildcards: [
        stage_file(variant_of(wildcards), stage, name.format(shard=number)) for number in range(len(shards(kind)))
    ]


def sources(script):
    """A digest of a script and of the library code that it runs. Only rules that are needed spend the time on it."""
    return lambda wildcards: code_digest(WORKFLOW_ROOT.joinpath("workflow", "scripts", f"{script}.py"))


def shard_digest(kind, *aspects):
    return lambda wildcards: study().digest(shard(kind, wildcards), "name", *aspects)


@cache
def whole_study():
    return study().digest(study().samples, "name", "labels", "split", "mask", "correction", "details")


def study_digest(wildcards):
    return whole_study()


def corrections_digest(wildcards):
    return study().digest([sample for sample in study().samples if sample.correction], "name", "correction")


def record_invocation():
    record = {"command": sys.argv, "config": config, "versions": versions()}
    write_json(Path("results", "runs", f"{datetime.now():%Y%m%dT%H%M%S}.json"), record)


onstart:
    plainly(record_invocation)()
    plainly(countdown.plan)(job.rule.name for job in workflow.dag.needrun_jobs())
