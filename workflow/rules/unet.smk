rule train_unet:
    """Train on the pseudo-labels, then on its own (Algorithm 2)."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
        labels=first_labels,
        start=unet_start,
    output:
        network="results/stages/unet/{variant}/network.safetensors",
        training="results/stages/unet/{variant}/training.json",
    params:
        settings=settings("unet"),
        fresh=fresh_network,
        seed=settings("seed"),
        supervision=settings("supervision"),
        mixed_precision=settings("mixed_precision"),
        code=sources("train_unet"),
    log:
        "results/logs/train_unet/{variant}.log",
    benchmark:
        "results/benchmarks/train_unet/{variant}.tsv"
    threads: 4
    resources:
        mem_mb=memory(training_job("unet")),
        runtime=minutes(training_job("unet")),
        gpu=1,
    conda:
        "../../envs/torch.yaml"
    script:
        "../scripts/train_unet.py"


rule segment:
    """Score a shard's images with the U-Net."""
    input:
        index=upstream("tiling", "tiles.json"),
        unet=upstream("unet", "network.safetensors"),
        problems=checked_inputs,
    output:
        maps="results/stages/unet/{variant}/maps-{shard}.zip",
    params:
        mixed_precision=settings("mixed_precision"),
        rows=shard_digest("all"),
        code=sources("segment"),
    log:
        "results/logs/segment/{variant}.shard-{shard}.log",
    benchmark:
        "results/benchmarks/segment/{variant}.shard-{shard}.tsv"
    threads: 4
    resources:
        mem_mb=memory(inference_job("all")),
        runtime=minutes(inference_job("all")),
        gpu=1,
    conda:
        "../../envs/torch.yaml"
    script:
        "../scripts/segment.py"


rule unet:
    input:
        stage_file(MAIN, "unet", "network.safetensors"),
    localrule: True
