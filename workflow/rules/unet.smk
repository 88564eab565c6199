# New images alone must not retrain a model, so they are no param. `--forcerun pack_season` takes them in.
rule pack_season:
    """Pack a sample of the images whose labels training may not read, and the held-out bags."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
    output:
        index="results/stages/unet/{variant}/season.json",
        pixels="results/stages/unet/{variant}/season.bin",
    log:
        "results/logs/pack_season/{variant}.log",
    benchmark:
        "results/benchmarks/pack_season/{variant}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 4
    resources:
        mem_mb=memory(image_job(40)),
        runtime=minutes(image_job(40)),
    params:
        tiling=settings("tiling"),
        most=lambda wildcards: config_of(wildcards).unet.season_tiles,
        code=sources("pack_season"),
    script:
        "../scripts/pack_season.py"


rule train_unet:
    """Train on the pseudo-labels, then on its own (Algorithm 2)."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
        labels=first_labels,
        start=unet_start,
        season=lambda wildcards: season_files(wildcards) if teacher_settings(wildcards) else [],
        weights=encoder_weights,
    output:
        network="results/stages/unet/{variant}/network.safetensors",
        training="results/stages/unet/{variant}/training.json",
    log:
        "results/logs/train_unet/{variant}.log",
    benchmark:
        "results/benchmarks/train_unet/{variant}.tsv"
    conda:
        TORCH_ENV
    threads: 4
    resources:
        mem_mb=memory(training_job("unet")),
        runtime=minutes(training_job("unet")),
        gpu=1,
    params:
        settings=lambda wildcards: config_of(wildcards).unet.model_dump(mode="json", exclude=AFTER_UNET),
        fresh=fresh_network,
        teacher=teacher_settings,
        seed=settings("seed"),
        supervision=settings("supervision"),
        mixed_precision=settings("mixed_precision"),
        code=sources("train_unet"),
    script:
        "../scripts/train_unet.py"


rule train_student:
    """Teach a slim network what the U-Net sees at three scales."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
        season=season_files,
        teacher=upstream("unet", "network.safetensors"),
    output:
        network="results/stages/unet/{variant}/student.safetensors",
        training="results/stages/unet/{variant}/student.json",
    log:
        "results/logs/train_student/{variant}.log",
    benchmark:
        "results/benchmarks/train_student/{variant}.tsv"
    conda:
        TORCH_ENV
    threads: 4
    resources:
        mem_mb=memory(student_job),
        runtime=minutes(student_job),
        gpu=1,
    params:
        settings=lambda wildcards: config_of(wildcards).unet.student.plain(),
        seed=settings("seed"),
        mixed_precision=settings("mixed_precision"),
        code=sources("train_student"),
    script:
        "../scripts/train_student.py"


rule quantize:
    """Make the graph that predicts on a CPU."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
        unet=trained_unet,
    output:
        cpu_graph="results/stages/unet/{variant}/cpu.onnx",
    log:
        "results/logs/quantize/{variant}.log",
    benchmark:
        "results/benchmarks/quantize/{variant}.tsv"
    conda:
        TORCH_ENV
    threads: 2
    resources:
        mem_mb=memory(tile_job),
        runtime=minutes(tile_job),
    params:
        code=sources("quantize"),
    script:
        "../scripts/quantize.py"


rule segment:
    """Score a shard's images with the U-Net, as `predict` would."""
    input:
        index=upstream("tiling", "tiles.json"),
        unet=final_unet,
        cpu_graph=final_graph,
    output:
        maps="results/stages/unet/{variant}/maps-{shard}.zip",
    log:
        "results/logs/segment/{variant}.shard-{shard}.log",
    benchmark:
        "results/benchmarks/segment/{variant}.shard-{shard}.tsv"
    conda:
        TORCH_ENV
    threads: 4
    resources:
        mem_mb=memory(inference_job("all")),
        runtime=minutes(inference_job("all")),
        gpu=1,
    params:
        mixed_precision=settings("mixed_precision"),
        rows=shard_digest("all"),
        code=sources("segment"),
    script:
        "../scripts/segment.py"


rule unet:
    input:
        with_all_behind(final_unet),
    localrule: True
