rule refine_masks:
    """Turn a shard's scores into masks with the CRF."""
    input:
        index=upstream("tiling", "tiles.json"),
        maps=upstream("unet", "maps-{shard}.zip"),
    output:
        masks="results/stages/crf/{variant}/masks-{shard}.zip",
    params:
        settings=settings("crf"),
        code=sources("refine_masks"),
    log:
        "results/logs/refine_masks/{variant}.shard-{shard}.log",
    benchmark:
        "results/benchmarks/refine_masks/{variant}.shard-{shard}.tsv"
    threads: 4
    resources:
        mem_mb=memory(shard_job("all", 250)),
        runtime=minutes(shard_job("all", 250)),
    conda:
        "../../envs/core.yaml"
    script:
        "../scripts/refine_masks.py"


rule deliver_masks:
    """Unpack the masks, one file an image."""
    input:
        masks=every_shard("crf", "masks-{shard}.zip"),
    output:
        masks=directory("results/masks"),
    params:
        code=sources("deliver_masks"),
    log:
        "results/logs/deliver_masks.log",
    threads: 1
    resources:
        mem_mb=memory(image_job(0)),
        runtime=minutes(image_job(0)),
    conda:
        "../../envs/core.yaml"
    script:
        "../scripts/deliver_masks.py"


rule export_model:
    """Write all that prediction needs into one folder."""
    input:
        index=upstream("tiling", "tiles.json"),
        unet=upstream("unet", "network.safetensors"),
    output:
        weights="results/model/weights.safetensors",
        description="results/model/model.json",
    params:
        settings=model_settings,
        code=sources("export_model"),
    log:
        "results/logs/export_model.log",
    threads: 1
    resources:
        mem_mb=memory(small_job),
        runtime=minutes(small_job),
    conda:
        "../../envs/core.yaml"
    script:
        "../scripts/export_model.py"


rule crf:
    input:
        rules.deliver_masks.output,
        rules.export_model.output,
    localrule: True
