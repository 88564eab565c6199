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
        rows=season_shard_digest,
        retry=lambda wildcards: last_failure(wildcards.shard),
        settings=measuring_settings(),
        store=PREDICT_STORE,
        segmenter=module_digest("milcam.predict.analysis:segment") + module_digest("milcam.predict.analysis:only_page"),
        measurer=module_digest("milcam.predict.analysis:measure")
        + module_digest("milcam.predict.analysis:traced_lines"),
        code=sources("predict_images"),
    script:
        "../scripts/predict_images.py"


rule write_image_files:
    """One file an image, of one kind: masks, overlays, or the format of another tool."""
    input:
        records=prediction_shards,
        results=prediction_archives,
    output:
        folder=directory("results/predict/{kind,masks|overlays|rhizovision|rootpainter|rsml}"),
    log:
        "results/logs/write_image_files/{kind}.log",
    conda:
        "../../envs/core.yaml"
    threads: 2
    resources:
        mem_mb=memory(season_job),
        runtime=minutes(season_job),
    params:
        store=PREDICT_STORE,
        code=sources("write_image_files"),
    script:
        "../scripts/write_image_files.py"


rule write_prediction:
    """The tables, the figures and the report."""
    input:
        records=prediction_shards,
        results=prediction_archives,
    output:
        summary=report("results/predict/summary.tsv", caption="../report/summary.rst", category="Prediction"),
        traits=report("results/predict/traits.tsv", caption="../report/traits.rst", category="Prediction"),
        by_depth=report("results/predict/by_depth.tsv", caption="../report/by_depth.rst", category="Prediction"),
        audit="results/predict/audit.tsv",
        audit_units="results/stages/predict/audit_units.json",
        failures="results/predict/failures.tsv",
        review="results/predict/review.tsv",
        agreement="results/predict/agreement.tsv",
        compared="results/predict/compared_lengths.tsv",
        tracers="results/predict/tracers.tsv",
        warnings="results/predict/warnings.txt",
        figures=directory("results/predict/figures"),
        page=report("results/predict/report.html", caption="../report/page.rst", category="Prediction"),
    log:
        "results/logs/write_prediction.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(season_job),
        runtime=minutes(season_job),
    params:
        settings=PREDICT.plain(),
        summary=SETTINGS.summary.plain(),
        rows=season_digest,
        audit=audit_state,
        store=PREDICT_STORE,
        code=sources("write_prediction"),
    script:
        "../scripts/write_prediction.py"


rule predict:
    input:
        rules.write_prediction.output,
        expand("results/predict/{kind}", kind=["masks", "overlays", *PREDICT.exports]),
    localrule: True
