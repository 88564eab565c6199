rule map_scores:
    """Keep every stage's score map for the images that are scored or shown."""
    input:
        index=upstream("tiling", "tiles.json"),
        unet=final_unet,
        cpu_graph=final_graph,
        classifier=with_labels(upstream("classifier", "network.safetensors")),
        weights=with_labels(encoder_weights),
        model=with_labels(upstream("milcam", "linear.json")),
    output:
        maps="results/stages/unet/{variant}/stage_maps-{shard}.zip",
    log:
        "results/logs/map_scores/{variant}.shard-{shard}.log",
    benchmark:
        "results/benchmarks/map_scores/{variant}.shard-{shard}.tsv"
    conda:
        TORCH_ENV
    threads: 4
    resources:
        mem_mb=memory(inference_job("scored", passes=3)),
        runtime=minutes(inference_job("scored", passes=3)),
        gpu=1,
    params:
        features=settings("features"),
        mixed_precision=settings("mixed_precision"),
        rows=shard_digest("scored"),
        code=sources("map_scores"),
    script:
        "../scripts/map_scores.py"


rule judge_classifier:
    """Show a classifier of whole bags those that were held out from it."""
    input:
        index=upstream("tiling", "tiles.json"),
        classifier=upstream("classifier", "network.safetensors"),
    output:
        bags="results/stages/classifier/{variant}/held_out.json",
    log:
        "results/logs/judge_classifier/{variant}.log",
    conda:
        TORCH_ENV
    threads: 4
    resources:
        mem_mb=memory(held_out_job),
        runtime=minutes(held_out_job),
        gpu=1,
    params:
        tiling=settings("tiling"),
        mixed_precision=settings("mixed_precision"),
        rows=lambda wildcards: study().digest(study().check_samples(), "labels"),
        code=sources("judge_classifier"),
    script:
        "../scripts/judge_classifier.py"


rule count_scores:
    """Count a shard's U-Net scores on root and on soil, for the threshold at a fixed FPR."""
    input:
        maps=upstream("unet", "stage_maps-{shard}.zip"),
    output:
        tally="results/stages/unet/{variant}/tally-{shard}.json",
    log:
        "results/logs/count_scores/{variant}.shard-{shard}.log",
    conda:
        "../../envs/core.yaml"
    threads: 4
    resources:
        mem_mb=memory(shard_job("scored", 100)),
        runtime=minutes(shard_job("scored", 100)),
    params:
        rows=study_digest,
        code=sources("count_scores"),
    script:
        "../scripts/count_scores.py"


rule score_masks:
    """Score a shard: each stage against the masks, and the result against the labels."""
    input:
        index=upstream("tiling", "tiles.json"),
        maps=every_shard("unet", "stage_maps-{shard}.zip", "scored"),
        tallies=every_shard("unet", "tally-{shard}.json", "scored"),
        masks=every_shard("crf", "masks-{shard}.zip"),
    output:
        scores="results/stages/evaluation/{variant}/scores-{shard}.json",
    log:
        "results/logs/score_masks/{variant}.shard-{shard}.log",
    benchmark:
        "results/benchmarks/score_masks/{variant}.shard-{shard}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 4
    resources:
        mem_mb=memory(shard_job("evaluated", 200)),
        runtime=minutes(shard_job("evaluated", 200)),
    params:
        recipe=scored_recipe,
        rows=study_digest,
        code=sources("score_masks"),
    script:
        "../scripts/score_masks.py"


rule evaluate:
    """Pool the shards' scores."""
    input:
        tallies=every_shard("unet", "tally-{shard}.json", "scored"),
        scores=every_shard("evaluation", "scores-{shard}.json", "evaluated"),
        whole_bags=with_labels(judged_whole_bags),
    output:
        evaluation="results/stages/evaluation/{variant}/evaluation.json",
    log:
        "results/logs/evaluate/{variant}.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(small_job),
        runtime=minutes(small_job),
    params:
        settings=settings("evaluation"),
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
        with_all_behind(rules.write_tables.output),
    localrule: True
