rule follow_roots:
    """Align the visits and follow the roots, in those of a shard's windows that are not in the store yet."""
    input:
        results=unless_masks_are_given(prediction_archives),
    output:
        records="results/stages/turnover/windows-{shard}.json",
        pictures="results/stages/turnover/pictures-{shard}.zip",
    log:
        "results/logs/follow_roots/{shard}.log",
    benchmark:
        "results/benchmarks/follow_roots/{shard}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(following_job),
        runtime=minutes(following_job),
    params:
        rows=windows_digest,
        settings=SETTINGS.turnover.plain(),
        measuring=measuring_settings(),
        store=TURNOVER_STORE,
        code=sources("follow_roots"),
    script:
        "../scripts/follow_roots.py"


rule write_turnover:
    """The masks, the tables and the report."""
    input:
        records=turnover_shards("windows-{shard}.json"),
        pictures=turnover_shards("pictures-{shard}.zip"),
        predicted=unless_masks_are_given(prediction_shards),
    output:
        summary=report("results/turnover/summary.tsv", caption="../report/turnover.rst", category="Turnover"),
        page=report("results/turnover/report.html", caption="../report/page.rst", category="Turnover"),
        alignment="results/turnover/alignment.tsv",
        changes="results/turnover/changes.tsv",
        roots="results/turnover/roots.tsv",
        sightings="results/turnover/sightings.tsv",
        rootfly="results/turnover/rootfly.csv",
        traits="results/turnover/traits.tsv",
        by_tube="results/turnover/by_tube.tsv",
        by_depth="results/turnover/by_depth.tsv",
        lifespans="results/turnover/lifespans.tsv",
        failures="results/turnover/failures.tsv",
        warnings="results/turnover/warnings.txt",
        masks=directory("results/turnover/masks"),
        strips=directory("results/turnover/strips"),
        figures=directory("results/turnover/figures"),
    log:
        "results/logs/write_turnover.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(season_job),
        runtime=minutes(season_job),
    params:
        rows=lambda wildcards: digest_of(season()),
        settings=[PREDICT.plain(), SETTINGS.summary.plain()],
        store=TURNOVER_STORE,
        code=sources("write_turnover"),
    script:
        "../scripts/write_turnover.py"


rule turnover:
    input:
        with_all_behind(rules.write_turnover.output),
    localrule: True
