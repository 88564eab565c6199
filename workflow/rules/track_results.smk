rule deliver_sequence:
    """Write the masks in the input's geometry, and a samples sheet of them."""
    input:
        masks=track_file("masks.zip"),
    output:
        folder=directory("results/track/{name}"),
    log:
        "results/logs/deliver_sequence/{name}.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(sequence_job(0.2)),
        runtime=minutes(sequence_job(0.2)),
    params:
        frames=lambda wildcards: str(sequences()[wildcards.name].frames.resolve()),
        code=sources("deliver_sequence"),
    script:
        "../scripts/deliver_sequence.py"


rule evaluate_sequence:
    """Measure the area by frame, and score each stage against the truth."""
    input:
        labels=track_file("labels.npy"),
        points=track_file("points.npy"),
        first_chances=track_file("first_chances.npy"),
        first_tracked=track_file("first_tracked.npy"),
        tracked=track_file("tracked.npy"),
        rounds=track_file("rounds.json"),
        masks=track_file("masks.zip"),
    output:
        evaluation=track_file("evaluation.json"),
    log:
        "results/logs/evaluate_sequence/{name}.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(sequence_job(0.2)),
        runtime=minutes(sequence_job(0.2)),
    params:
        least_chance=TRACKING.graph.least_chance,
        truth=sequence_digest("truth"),
        code=sources("evaluate_sequence"),
    script:
        "../scripts/evaluate_sequence.py"


rule write_tracking:
    """The tables and the report of all sequences."""
    input:
        evaluations=every_sequence(track_file("evaluation.json")),
        frames=every_sequence(track_file("frames.npy")),
        labels=every_sequence(track_file("labels.npy")),
        points=every_sequence(track_file("points.npy")),
        chances=every_sequence(track_file("chances.npy")),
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
        rules.write_tracking.output,
        every_sequence("results/track/{name}"),
    localrule: True
