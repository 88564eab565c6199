# Every file is checked, but only when training must start anew: neither a changed test mask nor a new check may
# retrain the model.
rule check_images:
    """Open every image and mask of a shard, and list what is wrong."""
    output:
        problems="results/stages/inputs/problems-{shard}.json",
    log:
        "results/logs/check_images/{shard}.log",
    benchmark:
        "results/benchmarks/check_images/{shard}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 4
    resources:
        mem_mb=memory(check_job),
        runtime=minutes(check_job),
    params:
        shards=check_shards,
        rows=training_digest,
    script:
        "../scripts/check_images.py"


rule gather_checks:
    """Name all the bad files at once, before any training."""
    input:
        problems=lambda wildcards: expand(rules.check_images.output, shard=range(check_shards(wildcards))),
    output:
        checked=touch("results/stages/inputs/checked"),
    log:
        "results/logs/gather_checks.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    script:
        "../scripts/gather_checks.py"


rule save_splits:
    """List each image's split and the name of its mask."""
    output:
        splits="results/tables/splits.tsv",
    log:
        "results/logs/save_splits.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    params:
        rows=study_digest,
        code=sources("save_splits"),
    script:
        "../scripts/save_splits.py"
