use rule deliver_masks as deliver_variant_masks with:
    output:
        masks=directory("results/sweep/variants/{variant}/masks"),
    log:
        "results/logs/deliver_variant_masks/{variant}.log",


rule write_sweep:
    """Compare the variants in one table and one plot."""
    input:
        evaluations=[stage_file(name, "evaluation", "evaluation.json") for name in SWEEP],
    output:
        table=report("results/sweep/tables/scores.tsv", caption="../report/sweep.rst", category="Sweep"),
        page=report("results/sweep/report.html", caption="../report/page.rst", category="Sweep"),
    log:
        "results/logs/write_sweep.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(small_job),
        runtime=minutes(small_job),
    params:
        variants=sweep_variants,
        code=sources("write_sweep"),
    script:
        "../scripts/write_sweep.py"


rule sweep:
    input:
        with_all_behind(rules.write_sweep.output, expand(rules.deliver_variant_masks.output, variant=SWEEP)),
    localrule: True
