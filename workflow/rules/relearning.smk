rule relearn:
    """Carry on from the trained U-Net with the user's corrections."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
        season=season_files,
        unet=trained_unet,
    output:
        network="results/stages/unet/{variant}/corrected.safetensors",
        training="results/stages/unet/{variant}/relearning.json",
    log:
        "results/logs/relearn/{variant}.log",
    benchmark:
        "results/benchmarks/relearn/{variant}.tsv"
    conda:
        TORCH_ENV
    threads: 4
    resources:
        mem_mb=memory(relearning_job),
        runtime=minutes(relearning_job),
        gpu=1,
    params:
        settings=settings("unet"),
        seed=settings("seed"),
        mixed_precision=settings("mixed_precision"),
        rows=lambda wildcards: study().digest(teaching_corrections(), "correction"),
        code=sources("relearn"),
    script:
        "../scripts/relearn.py"


use rule quantize as quantize_corrected with:
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
        unet=upstream("unet", "corrected.safetensors"),
    output:
        cpu_graph="results/stages/unet/{variant}/corrected.onnx",
    log:
        "results/logs/quantize_corrected/{variant}.log",
    benchmark:
        "results/benchmarks/quantize_corrected/{variant}.tsv"
