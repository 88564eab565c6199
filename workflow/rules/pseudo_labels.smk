rule make_pseudo_labels:
    """Cut each root bag's attention map at Otsu's threshold."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
        classifier=upstream("classifier", "network.safetensors"),
        weights=encoder_weights,
        model=upstream("milcam", "linear.json"),
    output:
        labels="results/stages/pseudo_labels/{variant}/labels.bin",
    log:
        "results/logs/make_pseudo_labels/{variant}.log",
    benchmark:
        "results/benchmarks/make_pseudo_labels/{variant}.tsv"
    conda:
        TORCH_ENV
    threads: 4
    resources:
        mem_mb=memory(tile_job),
        runtime=minutes(tile_job),
        gpu=1,
    params:
        settings=settings("pseudo_labels"),
        features=settings("features"),
        mixed_precision=settings("mixed_precision"),
        code=sources("make_pseudo_labels"),
    script:
        "../scripts/make_pseudo_labels.py"


rule pseudo_labels:
    input:
        with_all_behind(stage_file(MAIN, "pseudo_labels", "labels.bin")),
    localrule: True
