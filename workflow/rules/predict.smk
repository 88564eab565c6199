rule predict_images:
    """Segment and measure those of a shard's images that are not in the store yet."""
    output:
        records="results/stages/predict/records-{shard}.json",
        results="results/stages/predict/results-{shard}.zip",
    log:
        "results/logs/predict_images/{shard}.log",
    benchmark:
        "results/benchmarks/predict_images/{shard}.tsv"
    conda:
        TORCH_ENV
    threads: 4
    resources:
        mem_mb=memory(prediction_job),
        runtime=minutes(prediction_job),
        gpu=1,
    params:
        model=model_digest,
        crf=prediction_crf,
        device=SETTINGS.device,
        shards=lambda wildcards: len(season_shards()),
        rows=season_shard_digest,
        retry=lambda wildcards: last_failure(wildcards.shard),
        settings=measuring_settings(),
        store=PREDICT_STORE,
        segmenter=analysis_digest("segment"),
        measurer=analysis_digest("measure", "traced_lines"),
        code=sources("predict_images"),
    script:
        "../scripts/predict_images.py"


rule write_prediction:
    """The tables, figures and report, and the files of each image. Snakemake would wipe those, were they outputs."""
    input:
        records=prediction_shards,
        results=prediction_archives,
    output:
        summary=report("results/predict/summary.tsv", caption="../report/summary.rst", category="Prediction"),
        traits=report("results/predict/traits.tsv", caption="../report/traits.rst", category="Prediction"),
        by_depth=report("results/predict/by_depth.tsv", caption="../report/by_depth.rst", category="Prediction"),
        audit="results/predict/audit.tsv",
        audit_units="results/stages/predict/audit_units.json",
        audit_traced="results/stages/predict/audit_traced.json",
        failures="results/predict/failures.tsv",
        review="results/predict/review.tsv",
        agreement="results/predict/agreement.tsv",
        compared="results/predict/compared_lengths.tsv",
        tracers="results/predict/tracers.tsv",
        warnings="results/predict/warnings.txt",
        marks=touch(expand("results/predict/{kind}/.complete", kind=["masks", "overlays", *PREDICT.exports])),
        figures=directory("results/predict/figures"),
        page=report("results/predict/report.html", caption="../report/page.rst", category="Prediction"),
    log:
        "results/logs/write_prediction.log",
    conda:
        "../../envs/core.yaml"
    threads: 2
    resources:
        mem_mb=memory(season_job),
        runtime=minutes(season_job),
    params:
        settings=PREDICT.plain(),
        summary=SETTINGS.summary.plain(),
        rows=season_digest,
        audit=audit_state,
        store=PREDICT_STORE,
        exporter=lambda wildcards: module_digest("milcam.predict.exports"),
        code=sources("write_prediction"),
    script:
        "../scripts/write_prediction.py"


rule predict:
    input:
        with_all_behind(rules.write_prediction.output),
    localrule: True
