rule make_tiles:
    """Find the working scale, cut the labelled regions into tiles, and pack them."""
    input:
        checked="results/stages/inputs/checked",
    output:
        index="results/stages/tiling/{variant}/tiles.json",
        pixels="results/stages/tiling/{variant}/tiles.bin",
    log:
        "results/logs/make_tiles/{variant}.log",
    benchmark:
        "results/benchmarks/make_tiles/{variant}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 4
    resources:
        mem_mb=memory(image_job(40)),
        runtime=minutes(image_job(40)),
    params:
        settings=settings("tiling"),
        seed=settings("seed"),
        supervision=settings("supervision"),
        rows=training_digest,
        code=sources("make_tiles"),
    script:
        "../scripts/make_tiles.py"


rule pack_masks:
    """Cut the traced masks as their images were cut, for `supervision: masks`."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
    output:
        labels="results/stages/tiling/{variant}/masks.bin",
    log:
        "results/logs/pack_masks/{variant}.log",
    benchmark:
        "results/benchmarks/pack_masks/{variant}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(image_job(20)),
        runtime=minutes(image_job(20)),
    params:
        rows=training_digest,
        code=sources("pack_masks"),
    script:
        "../scripts/pack_masks.py"


rule tiling:
    input:
        stage_file(MAIN, "tiling", "tiles.json"),
        rules.save_splits.output,
    localrule: True
