# Memory and time for each kind of job, and where the measured costs are kept.

from milcam.nets.gpus import may_use_a_gpu
from milcam.wiring import sizing

TORCH_ENV = f"../../envs/{'torch_older_gpu' if SETTINGS.older_gpu else 'torch'}.yaml"


# On one machine, all jobs would share its first GPU. A local limit does not count a cluster's jobs.
resource_scopes:
    gpu="local",


if "gpu" not in workflow.global_resources and may_use_a_gpu(SETTINGS.device):
    workflow.register_resource("gpu", 1)


def check_job(wildcards):
    return sizing.for_images(into_shards(study().samples, check_shards(wildcards))[int(wildcards.shard)], 40, 0.1)


def memory(need):
    return lambda wildcards, attempt: need(wildcards).mem_mb(attempt)


def minutes(need):
    def runtime(wildcards, attempt, rulename):
        own = need(wildcards).runtime(attempt)
        return share_of_group(own, workflow.get_rule(rulename), wildcards, attempt) if rulename else own

    return runtime


def share_of_group(own, member, wildcards, attempt):
    """Only rules with the same wildcards can be sized together. The group's others keep their part of the day."""
    if not member.group:
        return own
    members = [each for each in workflow.rules if each.group == member.group]
    alike = [each.resources["runtime"] for each in members if each.wildcard_names == member.wildcard_names]
    given = dict(input=[], attempt=attempt, threads=1, rulename=None, async_run=workflow.async_run)
    together = sum(each.evaluate(wildcards, **given).value for each in alike)
    return sizing.in_a_group(own, together, len(alike) / len(members))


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


def held_out_job(wildcards):
    return sizing.for_inference(study().check_samples(), config_of(wildcards))


def pack_megabytes(wildcards):
    """Snakemake asks again once the pack exists."""
    pack = Path(upstream("tiling", "tiles.bin")(wildcards))
    return pack.stat().st_size / 1e6 if pack.exists() else sizing.largest_pack(config_of(wildcards))


def tile_job(wildcards):
    return sizing.for_tiles(pack_megabytes(wildcards), config_of(wildcards))


def training_job(stage):
    return lambda wildcards: sizing.for_training(pack_megabytes(wildcards), config_of(wildcards), stage)


def student_job(wildcards):
    return sizing.for_student(config_of(wildcards))


STAGE_OF_RULE = {
    "make_tiles": "tiling",
    "train_classifier": "classifier",
    "extract_features": "features",
    "sample_bags": "bags",
    "fit_milcam": "milcam",
    "make_pseudo_labels": "pseudo_labels",
    "pack_season": "unet",
    "train_unet": "unet",
    "train_student": "unet",
    "relearn": "unet",
    "segment": "unet",
    "fit_threshold": "crf",
    "refine_masks": "crf",
    "map_scores": "unet",
    "score_masks": "evaluation",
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
