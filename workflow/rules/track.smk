rule read_points:
    """Check the points, and the size of the truth, against the frames."""
    output:
        points=track_file("points.npy"),
    log:
        "results/logs/read_points/{name}.log",
    priority: 2
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(small_job),
        runtime=minutes(small_job),
    params:
        source=sequence_digest("frames"),
        points=sequence_digest("points"),
        code=sources("read_points"),
    script:
        "../scripts/read_points.py"


rule make_superpixels:
    """Pack the frames at working size, and cut each into superpixels."""
    output:
        **SUPERPIXEL_FILES,
        frames=track_file("frames.npy"),
    log:
        "results/logs/make_superpixels/{name}.log",
    benchmark:
        "results/benchmarks/make_superpixels/{name}.tsv"
    priority: 1  # bad input is met before long work starts
    conda:
        "../../envs/core.yaml"
    threads: sequence_threads
    resources:
        mem_mb=memory(sequence_job(0.5)),
        runtime=minutes(sequence_job(0.5)),
    params:
        settings=tracking_settings("frames", "superpixels"),
        source=sequence_digest("frames"),
        code=sources("make_superpixels"),
    script:
        "../scripts/make_superpixels.py"


rule describe_superpixels:
    """Give each superpixel its features, from a pretrained network or the auto-encoder."""
    input:
        frames=track_file("frames.npy"),
        labels=track_file("labels.npy"),
        points=points_for_features,
        weights=tracking_weights,
    output:
        features=track_file("features.npy"),
        maps=track_file("maps.npy"),
    log:
        "results/logs/describe_superpixels/{name}.log",
    benchmark:
        "results/benchmarks/describe_superpixels/{name}.tsv"
    conda:
        TORCH_ENV
    threads: sequence_threads
    resources:
        mem_mb=memory(sequence_job(1.0, network=True)),
        runtime=minutes(sequence_job(1.0, network=True)),
        gpu=1,
    params:
        settings=TRACKING.features.plain(),
        seed=SETTINGS.seed,
        mixed_precision=SETTINGS.mixed_precision,
        own_weights=weights_stamp(TRACKING.features),
        code=sources("describe_superpixels"),
    script:
        "../scripts/describe_superpixels.py"


rule find_paths:
    """Fit the object model and the similarity, find the K shortest paths, and refit on them."""
    input:
        **SUPERPIXEL_FILES,
        features=track_file("features.npy"),
        maps=track_file("maps.npy"),
        points=track_file("points.npy"),
    output:
        tracks=track_file("tracks.npz"),
    log:
        "results/logs/find_paths/{name}.log",
    benchmark:
        "results/benchmarks/find_paths/{name}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: sequence_threads
    resources:
        mem_mb=memory(sequence_job(1.5)),
        runtime=minutes(sequence_job(1.5)),
    params:
        settings=tracking_settings("object_model", "similarity", "graph", "rounds"),
        seed=SETTINGS.seed,
        code=sources("find_paths"),
    script:
        "../scripts/find_paths.py"
