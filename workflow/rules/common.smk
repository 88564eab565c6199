# The config, and the helpers that every rule uses. Nothing here imports a heavy library.

import hashlib
import os
import sys
from datetime import datetime
from functools import cache, wraps
from pathlib import Path

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent.parent
# Jobs run the library beside this workflow, so no environment needs milcam installed.
if ROOT.joinpath("src", "milcam").is_dir():
    sys.path.insert(0, str(ROOT / "src"))
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")])))

from milcam.errors import InputError
from milcam.io.files import read_table, write_json
from milcam.provenance import versions
from milcam.study import sizing
from milcam.study.config import merged, read_yaml, resolve, typed_paths
from milcam.study.sources import code_digest
from milcam.study.study import into_shards, load_study, require_examples, shard_count, stamp
from milcam.study.variants import MAIN, SHARED_KEYS, STAGES, Variants, sweep_grid


def plainly(function):
    """Stop with an InputError's message alone. Snakemake would wrap it in a traceback."""

    @wraps(function)
    def guarded(*arguments):
        try:
            return function(*arguments)
        except InputError as error:
            sys.exit(f"milcam: {error}")

    return guarded


@plainly
def load_variants():
    schema = read_yaml(ROOT.joinpath("workflow", "schemas", "config.schema.yaml"))
    given = merged(read_yaml(ROOT.joinpath("config", "config.yaml")), config)
    variants = Variants(resolve(given | typed_paths(sys.argv), schema), schema)
    config.update(variants[MAIN])
    return variants, {variants.add(values): values for values in sweep_grid(config["sweep"])}


VARIANTS, SWEEP = load_variants()


wildcard_constraints:
    variant=r"[A-Za-z0-9._-]+",
    shard=r"\d+",
    method=r"\w+",


@cache
@plainly
def study():
    return load_study(config)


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
    return lambda wildcards: config_of(wildcards)[section]


def stage_file(variant, stage, name):
    return f"results/stages/{stage}/{VARIANTS.up_to(variant, stage)}/{name}"


def upstream(stage, name):
    """A file of an earlier stage, from the variant that serves this job's."""
    return lambda wildcards: stage_file(variant_of(wildcards), stage, name.format(**wildcards))


def every_shard(stage, name, kind="all"):
    return lambda wildcards: [
        stage_file(variant_of(wildcards), stage, name.format(shard=number)) for number in range(len(shards(kind)))
    ]


def with_labels(files):
    """An input that training from masks does without."""
    return lambda wildcards: files(wildcards) if config_of(wildcards)["supervision"] == "labels" else []


def sources(script):
    """A digest of the library code that a script runs. Snakemake watches the script alone."""
    return code_digest(ROOT.joinpath("workflow", "scripts", f"{script}.py"))


def check_shards(wildcards):
    """Counted from the training images alone, or adding any other image would retrain the model."""
    return shard_count(len(study().training_samples(config["supervision"])), per_shard=25)


def check_job(wildcards):
    return sizing.for_images(into_shards(study().samples, check_shards(wildcards))[int(wildcards.shard)], 40, 0.1)


@plainly
def training_digest(wildcards):
    require_examples(study(), config_of(wildcards))
    supervision = config_of(wildcards)["supervision"]
    return study().digest(study().training_samples(supervision), "mask" if supervision == "masks" else "labels")


def shard_digest(kind, *aspects):
    return lambda wildcards: study().digest(shard(kind, wildcards), "name", *aspects)


def study_digest(wildcards):
    return study().digest(study().samples, "name", "labels", "split", "mask", "details")


@plainly
def encoder_weights(wildcards):
    classifier = config_of(wildcards)["classifier"]
    if classifier["encoder"] == "paper" or classifier["weights"] in (None, "none"):
        return []
    if classifier["weights"] == "pretrained":
        return f"results/weights/{classifier['encoder']}.safetensors"
    if not Path(classifier["weights"]).is_file():
        raise InputError(f"classifier.weights: no file {classifier['weights']}. Give a file, pretrained or none.")
    return classifier["weights"]


def own_weights_stamp(wildcards):
    path = Path(config_of(wildcards)["classifier"]["weights"] or "none")
    return stamp(path) if path.is_file() else None


def starts_from_classifier(wildcards):
    variant = config_of(wildcards)
    has_decoder = variant["classifier"]["crop"] is not None
    return variant["supervision"] == "labels" and variant["unet"]["start"] == "classifier" and has_decoder


def first_labels(wildcards):
    from_masks = config_of(wildcards)["supervision"] == "masks"
    return (upstream("tiling", "masks.bin") if from_masks else upstream("pseudo_labels", "labels.bin"))(wildcards)


def unet_start(wildcards):
    if starts_from_classifier(wildcards):
        return upstream("classifier", "network.safetensors")(wildcards)
    return encoder_weights(wildcards)


def fresh_network(wildcards):
    """The network to build, unless the U-Net carries on from the classifier."""
    if starts_from_classifier(wildcards):
        return None
    shape = {key: config_of(wildcards)["classifier"][key] for key in ("encoder", "levels", "width")}
    return shape | {"own_weights": own_weights_stamp(wildcards)}


@plainly
def calibration(wildcards):
    if not config_of(wildcards)["crf"]["calibrate"]:
        return []
    if not study().calibration_samples():
        raise InputError(f"{config['samples']}: crf.calibrate needs val images with masks. Add some, or turn it off.")
    return [upstream("crf", "calibration.json")(wildcards)]


def model_settings(wildcards):
    """How the model was made and is applied, without this machine's paths."""
    kept = {key: config[key] for key in (*SHARED_KEYS, *STAGES[:-1])}
    return kept | {"classifier": {key: value for key, value in config["classifier"].items() if key != "weights"}}


def scored_recipe(wildcards):
    return {key: config_of(wildcards)[key] for key in ("supervision", "pseudo_labels", "crf")} | {
        "classifier": {"crop": config_of(wildcards)["classifier"]["crop"]}
    }


def training_logs(wildcards):
    stages = ("classifier", "milcam", "unet") if config["supervision"] == "labels" else ("unet",)
    return [stage_file(MAIN, stage, "training.json") for stage in stages]


@plainly
def sweep_variants(wildcards):
    if not SWEEP:
        raise InputError("Nothing to sweep. List values, as in --config 'sweep={crf: {iterations: [1, 5]}}'.")
    return SWEEP


def memory(need):
    return lambda wildcards, attempt: need(wildcards).mem_mb(attempt)


def minutes(need):
    return lambda wildcards, attempt: need(wildcards).runtime(attempt)


def small_job(wildcards):
    return sizing.Need(1500, 0)


@cache
def largest_images(bytes_per_pixel):
    return sizing.for_images(study().samples, bytes_per_pixel, 0.3)


def image_job(bytes_per_pixel):
    """A job that may open any of the study's images."""
    return lambda wildcards: largest_images(bytes_per_pixel)


def shard_job(kind, bytes_per_pixel):
    return lambda wildcards: sizing.for_images(shard(kind, wildcards), bytes_per_pixel, 1.0)


def inference_job(kind, passes=1):
    return lambda wildcards: sizing.for_inference(shard(kind, wildcards), config_of(wildcards), passes)


def pack_megabytes(wildcards):
    """Snakemake asks again once the pack exists."""
    pack = Path(upstream("tiling", "tiles.bin")(wildcards))
    return pack.stat().st_size / 1e6 if pack.exists() else sizing.largest_pack(config_of(wildcards))


def tile_job(wildcards):
    return sizing.for_tiles(pack_megabytes(wildcards), config_of(wildcards))


def training_job(stage):
    return lambda wildcards: sizing.for_training(pack_megabytes(wildcards), config_of(wildcards), stage)


STAGE_OF_RULE = {
    "make_tiles": "tiling",
    "train_classifier": "classifier",
    "extract_features": "features",
    "sample_bags": "bags",
    "fit_milcam": "milcam",
    "make_pseudo_labels": "pseudo_labels",
    "train_unet": "unet",
    "segment": "unet",
    "refine_masks": "crf",
    "map_scores": "unet",
    "evaluate": "evaluation",
    "map_attention": "unet",
    "describe_bags": "unet",
    "describe_images": "unet",
    "map_baseline": "unet",
    "evaluate_methods": "unet",
}


def benchmark_patterns(*variants):
    return [
        (rule, f"results/benchmarks/{rule}/{VARIANTS.up_to(variant, stage)}{ending}")
        for rule, stage in STAGE_OF_RULE.items()
        for variant in variants
        for ending in (".tsv", ".shard-*.tsv")
    ]


def record_invocation():
    record = {"command": sys.argv, "config": config, "versions": versions()}
    write_json(Path("results", "runs", f"{datetime.now():%Y%m%dT%H%M%S}.json"), record)
