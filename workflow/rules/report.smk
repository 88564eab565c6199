rule write_report:
    """One offline page, and the record of what produced it."""
    input:
        index=upstream("tiling", "tiles.json"),
        maps=every_shard("unet", "stage_maps-{shard}.zip", "scored"),
        masks=every_shard("crf", "masks-{shard}.zip"),
        evaluation=upstream("evaluation", "evaluation.json"),
        trainings=training_logs,
    output:
        page=report("results/report.html", caption="../report/page.rst", category="Report"),
        record="results/run.json",
        warnings="results/warnings.txt",
    log:
        "results/logs/write_report.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(image_job(80)),
        runtime=minutes(image_job(80)),
    params:
        config=SETTINGS.plain(),
        benchmarks=benchmark_patterns(MAIN),
        rows=study_digest,
        code=sources("write_report"),
    script:
        "../scripts/write_report.py"
