rule fetch_weights:
    """Download pretrained weights once, where there is a network. New code is no reason to do so again."""
    output:
        weights="results/weights/{encoder}.safetensors",
    log:
        "results/logs/fetch_weights/{encoder}.log",
    localrule: True
    conda:
        TORCH_ENV
    threads: 1
    script:
        "../scripts/fetch_weights.py"


rule train_classifier:
    """Learn from the bag labels (Eq. 2) and from drawn roots."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
        weights=encoder_weights,
    output:
        network="results/stages/classifier/{variant}/network.safetensors",
        training="results/stages/classifier/{variant}/training.json",
    log:
        "results/logs/train_classifier/{variant}.log",
    benchmark:
        "results/benchmarks/train_classifier/{variant}.tsv"
    conda:
        TORCH_ENV
    threads: 4
    resources:
        mem_mb=memory(training_job("classifier")),
        runtime=minutes(training_job("classifier")),
        gpu=1,
    params:
        settings=settings("classifier"),
        seed=settings("seed"),
        mixed_precision=settings("mixed_precision"),
        own_weights=own_weights_stamp,
        code=sources("train_classifier"),
    script:
        "../scripts/train_classifier.py"


rule classifier:
    input:
        with_all_behind(stage_file(MAIN, "classifier", "network.safetensors")),
    localrule: True
