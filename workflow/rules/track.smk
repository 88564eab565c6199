rule read_frames:
    """Pack the frames at working size."""
    output:
        frames=track_file("frames.npy"),
    log:
        "results/logs/read_frames/{name}.log",
    benchmark:
        "results/benchmarks/read_frames/{name}.tsv"
    priority: 1  # bad input is met before long work starts
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(sequence_job(0.2)),
        runtime=minutes(sequence_job(0.2)),
    params:
        settings=TRACKING.frames.plain(),
        source=sequence_digest("frames"),
        code=sources("read_frames"),
    script:
        "../scripts/read_frames.py"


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
    """Cut each frame into superpixels."""
    input:
        frames=track_file("frames.npy"),
    output:
        labels=track_file("labels.npy"),
        superpixels=track_file("superpixels.npz"),
    log:
        "results/logs/make_superpixels/{name}.log",
    benchmark:
        "results/benchmarks/make_superpixels/{name}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(sequence_job(0.3)),
        runtime=minutes(sequence_job(0.3)),
    params:
        settings=TRACKING.superpixels.plain(),
        code=sources("make_superpixels"),
    script:
        "../scripts/make_superpixels.py"


rule describe_superpixels:
    """Give each superpixel its features, from a pretrained network or the auto-encoder."""
    input:
        frames=track_file("frames.npy"),
        labels=track_file("labels.npy"),
        superpixels=track_file("superpixels.npz"),
        points=points_for_features,
        weights=tracking_weights,
    output:
        features=track_file("features.npy"),
    log:
        "results/logs/describe_superpixels/{name}.log",
    benchmark:
        "results/benchmarks/describe_superpixels/{name}.tsv"
    conda:
        TORCH_ENV
    threads: 4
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


rule fit_object_model:
    """Score each superpixel with trees bagged on the points."""
    input:
        **TRACKER_INPUTS,
    output:
        chances=track_file("first_chances.npy"),
    log:
        "results/logs/fit_object_model/{name}.log",
    benchmark:
        "results/benchmarks/fit_object_model/{name}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(sequence_job(0.1)),
        runtime=minutes(sequence_job(0.1)),
    params:
        settings=tracking_settings("object_model"),
        seed=SETTINGS.seed,
        code=sources("fit_object_model"),
    script:
        "../scripts/fit_object_model.py"


rule fit_similarity:
    """Find the space in which superpixels are compared (LFDA)."""
    input:
        **TRACKER_INPUTS,
        chances=track_file("first_chances.npy"),
    output:
        embedded=track_file("embedded.npy"),
    log:
        "results/logs/fit_similarity/{name}.log",
    benchmark:
        "results/benchmarks/fit_similarity/{name}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(sequence_job(0.1)),
        runtime=minutes(sequence_job(0.1)),
    params:
        settings=tracking_settings("similarity"),
        seed=SETTINGS.seed,
        code=sources("fit_similarity"),
    script:
        "../scripts/fit_similarity.py"


rule find_paths:
    """Build the flow graph, and solve its K shortest paths forward and backward."""
    input:
        **TRACKER_INPUTS,
        chances=track_file("first_chances.npy"),
        embedded=track_file("embedded.npy"),
    output:
        tracked=track_file("first_tracked.npy"),
    log:
        "results/logs/find_paths/{name}.log",
    benchmark:
        "results/benchmarks/find_paths/{name}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(sequence_job(0.3)),
        runtime=minutes(sequence_job(0.3)),
    params:
        settings=tracking_settings("graph"),
        code=sources("find_paths"),
    script:
        "../scripts/find_paths.py"


rule refit:
    """Take the paths as positives and track again, until they stop growing."""
    input:
        **TRACKER_INPUTS,
        chances=track_file("first_chances.npy"),
        tracked=track_file("first_tracked.npy"),
    output:
        chances=track_file("chances.npy"),
        tracked=track_file("tracked.npy"),
        rounds=track_file("rounds.json"),
    log:
        "results/logs/refit/{name}.log",
    benchmark:
        "results/benchmarks/refit/{name}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(sequence_job(1.5)),
        runtime=minutes(sequence_job(1.5)),
    params:
        settings=tracking_settings("object_model", "similarity", "graph", "rounds"),
        seed=SETTINGS.seed,
        code=sources("refit"),
    script:
        "../scripts/refit.py"


rule refine_edges:
    """Move the superpixels' edges onto the object's."""
    input:
        labels=track_file("labels.npy"),
        superpixels=track_file("superpixels.npz"),
        chances=track_file("chances.npy"),
        tracked=track_file("tracked.npy"),
    output:
        masks=track_file("masks.zip"),
    log:
        "results/logs/refine_edges/{name}.log",
    benchmark:
        "results/benchmarks/refine_edges/{name}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(sequence_job(1.0)),
        runtime=minutes(sequence_job(1.0)),
    params:
        settings=TRACKING.edges.plain(),
        code=sources("refine_edges"),
    script:
        "../scripts/refine_edges.py"
