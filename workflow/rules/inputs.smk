rule check_images:
    """Open every image and mask of a shard, and list what is wrong."""
    output:
        problems="results/stages/inputs/problems-{shard}.json",
    params:
        rows=shard_digest("all", "labels", "mask"),
        code=sources("check_images"),
    log:
        "results/logs/check_images/{shard}.log",
    benchmark:
        "results/benchmarks/check_images/{shard}.tsv"
    threads: 4
    resources:
        mem_mb=memory(shard_job("all", 40)),
        runtime=minutes(shard_job("all", 40)),
    conda:
        "../../envs/core.yaml"
    script:
        "../scripts/check_images.py"


rule gather_checks:
    """Join the shards' problems, and save the splits. The jobs that would use a bad file refuse to start."""
    input:
        problems=lambda wildcards: expand(rules.check_images.output, shard=range(len(shards("all")))),
    output:
        problems="results/stages/inputs/problems.json",
        splits="results/tables/splits.tsv",
    params:
        rows=study_digest,
        code=sources("gather_checks"),
    log:
        "results/logs/gather_checks.log",
    threads: 1
    localrule: True
    conda:
        "../../envs/core.yaml"
    script:
        "../scripts/gather_checks.py"
