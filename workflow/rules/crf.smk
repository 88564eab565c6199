rule fit_threshold:
    """Choose the threshold and the least sureness by the bags' labels, for `crf: {threshold: auto}`."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
        season=season_files,
        # Not the relearned one: corrections on the training images make their soil look cleaner than other soil is.
        unet=trained_unet,
        cpu_graph=upstream("unet", "cpu.onnx"),
    output:
        choice="results/stages/crf/{variant}/threshold.json",
    log:
        "results/logs/fit_threshold/{variant}.log",
    benchmark:
        "results/benchmarks/fit_threshold/{variant}.tsv"
    conda:
        TORCH_ENV
    threads: 2
    resources:
        mem_mb=memory(tile_job),
        runtime=minutes(tile_job),
    params:
        false_cost=lambda wildcards: config_of(wildcards).crf.false_cost,
        code=sources("fit_threshold"),
    script:
        "../scripts/fit_threshold.py"


rule calibrate:
    """Choose the threshold by the validation masks, for `crf: {calibrate: true}`."""
    input:
        index=upstream("tiling", "tiles.json"),
        maps=every_shard("unet", "maps-{shard}.zip"),
    output:
        choice="results/stages/crf/{variant}/calibration.json",
    log:
        "results/logs/calibrate/{variant}.log",
    benchmark:
        "results/benchmarks/calibrate/{variant}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 4
    resources:
        mem_mb=memory(image_job(250)),
        runtime=minutes(image_job(250)),
    params:
        settings=crf_settings,
        rows=lambda wildcards: study().digest(study().calibration_samples(), "mask"),
        code=sources("calibrate"),
    script:
        "../scripts/calibrate.py"


rule refine_masks:
    """Turn a shard's scores into masks."""
    input:
        index=upstream("tiling", "tiles.json"),
        maps=upstream("unet", "maps-{shard}.zip"),
        calibration=calibration,
    output:
        masks="results/stages/crf/{variant}/masks-{shard}.zip",
    log:
        "results/logs/refine_masks/{variant}.shard-{shard}.log",
    benchmark:
        "results/benchmarks/refine_masks/{variant}.shard-{shard}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 4
    resources:
        mem_mb=memory(shard_job("all", 250)),
        runtime=minutes(shard_job("all", 250)),
    params:
        settings=crf_settings,
        code=sources("refine_masks"),
    script:
        "../scripts/refine_masks.py"


rule deliver_masks:
    """Unpack the masks, one file an image, with the user's corrections."""
    input:
        masks=every_shard("crf", "masks-{shard}.zip"),
    output:
        masks=directory("results/masks"),
    log:
        "results/logs/deliver_masks.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(image_job(0)),
        runtime=minutes(image_job(0)),
    params:
        corrections=corrections_digest,
        code=sources("deliver_masks"),
    script:
        "../scripts/deliver_masks.py"


rule export_model:
    """Write all that prediction needs into one folder."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
        unet=final_unet,
        cpu_graph=final_graph,
        calibration=calibration,
    output:
        weights="results/model/weights.safetensors",
        cpu_graph="results/model/cpu.onnx",
        description="results/model/model.json",
    log:
        "results/logs/export_model.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(small_job),
        runtime=minutes(small_job),
    params:
        settings=model_settings,
        code=sources("export_model"),
    script:
        "../scripts/export_model.py"


rule crf:
    input:
        with_all_behind(rules.deliver_masks.output, rules.export_model.output),
    localrule: True
