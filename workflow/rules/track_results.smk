rule deliver_sequence:
    """Refine the edges, write the masks in the input's geometry, and measure and score them."""
    input:
        labels=track_file("labels.npy"),
        maps=track_file("maps.npy"),
        points=track_file("points.npy"),
        tracks=track_file("tracks.npz"),
    output:
        folder=directory("results/track/{name}"),
        masks=track_file("masks.zip"),
        evaluation=track_file("evaluation.json"),
    log:
        "results/logs/deliver_sequence/{name}.log",
    benchmark:
        "results/benchmarks/deliver_sequence/{name}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: sequence_threads
    resources:
        mem_mb=memory(sequence_job(1.4)),
        runtime=minutes(sequence_job(1.4)),
    params:
        settings=TRACKING.edges.plain(),
        frames=lambda wildcards: str(sequences()[wildcards.name].frames.resolve()),
        truth=sequence_digest("truth"),
        code=sources("deliver_sequence"),
    script:
        "../scripts/deliver_sequence.py"


rule write_tracking:
    """The tables and the report of all sequences."""
    input:
        evaluations=every_sequence(track_file("evaluation.json")),
        frames=every_sequence(track_file("frames.npy")),
        labels=every_sequence(track_file("labels.npy")),
        points=every_sequence(track_file("points.npy")),
        tracks=every_sequence(track_file("tracks.npz")),
        masks=every_sequence(track_file("masks.zip")),
    output:
        scores=report("results/track/scores.tsv", caption="../report/track_scores.rst", category="Tracking"),
        areas=report("results/track/areas.tsv", caption="../report/areas.rst", category="Tracking"),
        page=report("results/track/report.html", caption="../report/page.rst", category="Tracking"),
    log:
        "results/logs/write_tracking.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(track_report_job),
        runtime=minutes(track_report_job),
    params:
        benchmarks=track_benchmarks(),
        code=sources("write_tracking"),
    script:
        "../scripts/write_tracking.py"


rule track:
    input:
        with_all_behind(rules.write_tracking.output, every_sequence("results/track/{name}")),
    localrule: True
