rule map_scores:
    """Keep every stage's score map for the images that are scored or shown."""
    input:
        index=upstream("tiling", "tiles.json"),
        unet=upstream("unet", "network.safetensors"),
        classifier=with_labels(upstream("classifier", "network.safetensors")),
        model=with_labels(upstream("milcam", "linear.json")),
    output:
        maps="results/stages/unet/{variant}/stage_maps-{shard}.zip",
    log:
        "results/logs/map_scores/{variant}.shard-{shard}.log",
    benchmark:
        "results/benchmarks/map_scores/{variant}.shard-{shard}.tsv"
    conda:
        "../../envs/torch.yaml"
    threads: 4
    resources:
        mem_mb=memory(inference_job("scored", passes=3)),
        runtime=minutes(inference_job("scored", passes=3)),
        gpu=1,
    params:
        level=lambda wildcards: config_of(wildcards)["features"]["level"],
        mixed_precision=settings("mixed_precision"),
        rows=shard_digest("scored"),
        code=sources("map_scores"),
    script:
        "../scripts/map_scores.py"


rule evaluate:
    """Score each stage against the masks, and the result against the labels."""
    input:
        index=upstream("tiling", "tiles.json"),
        maps=every_shard("unet", "stage_maps-{shard}.zip", "scored"),
        masks=every_shard("crf", "masks-{shard}.zip"),
    output:
        evaluation="results/stages/evaluation/{variant}/evaluation.json",
    log:
        "results/logs/evaluate/{variant}.log",
    benchmark:
        "results/benchmarks/evaluate/{variant}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 4
    resources:
        mem_mb=memory(image_job(200)),
        runtime=minutes(image_job(200)),
    params:
        settings=settings("evaluation"),
        recipe=scored_recipe,
        rows=study_digest,
        code=sources("evaluate"),
    script:
        "../scripts/evaluate.py"


rule write_tables:
    """Write the scores as tables."""
    input:
        evaluation=upstream("evaluation", "evaluation.json"),
    output:
        scores=report("results/tables/scores.tsv", caption="../report/scores.rst", category="Scores"),
        images=report("results/tables/image_scores.tsv", caption="../report/image_scores.rst", category="Scores"),
        bags=report("results/tables/bag_accuracy.tsv", caption="../report/bag_accuracy.rst", category="Labels"),
        doubtful=report(
            "results/tables/doubtful_labels.tsv", caption="../report/doubtful_labels.rst", category="Labels"
        ),
    log:
        "results/logs/write_tables.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(small_job),
        runtime=minutes(small_job),
    params:
        rows=study_digest,
        code=sources("write_tables"),
    script:
        "../scripts/write_tables.py"


rule evaluation:
    input:
        rules.write_tables.output,
    localrule: True
