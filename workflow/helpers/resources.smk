# Memory and time for each kind of job, and where the measured costs are kept.

from milcam.wiring import sizing


def check_job(wildcards):
    return sizing.for_images(into_shards(study().samples, check_shards(wildcards))[int(wildcards.shard)], 40, 0.1)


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
    "relearn": "unet",
    "segment": "unet",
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
