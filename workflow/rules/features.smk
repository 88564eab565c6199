rule extract_features:
    """Keep the features of a few random pixels per level in each bag."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
        classifier=upstream("classifier", "network.safetensors"),
        weights=encoder_weights,
    output:
        candidates="results/stages/features/{variant}/candidates.npz",
    log:
        "results/logs/extract_features/{variant}.log",
    benchmark:
        "results/benchmarks/extract_features/{variant}.tsv"
    conda:
        TORCH_ENV
    threads: 4
    resources:
        mem_mb=memory(tile_job),
        runtime=minutes(tile_job),
        gpu=1,
    params:
        settings=settings("features"),
        seed=settings("seed"),
        mixed_precision=settings("mixed_precision"),
        code=sources("extract_features"),
    script:
        "../scripts/extract_features.py"


rule features:
    input:
        with_all_behind(stage_file(MAIN, "features", "candidates.npz")),
    localrule: True
