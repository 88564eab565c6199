rule fit_milcam:
    """Fit the linear model of Eq. 1 by Algorithm 1."""
    input:
        bags=upstream("bags", "bags.npz"),
    output:
        model="results/stages/milcam/{variant}/linear.json",
        training="results/stages/milcam/{variant}/training.json",
    log:
        "results/logs/fit_milcam/{variant}.log",
    benchmark:
        "results/benchmarks/fit_milcam/{variant}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(small_job),
        runtime=minutes(small_job),
    params:
        settings=settings("milcam"),
        seed=settings("seed"),
        code=sources("fit_milcam"),
    script:
        "../scripts/fit_milcam.py"


rule milcam:
    input:
        with_all_behind(stage_file(MAIN, "milcam", "linear.json")),
    localrule: True
