rule sample_bags:
    """Draw one pixel per level from each bag."""
    input:
        candidates=upstream("features", "candidates.npz"),
    output:
        bags="results/stages/bags/{variant}/bags.npz",
    log:
        "results/logs/sample_bags/{variant}.log",
    benchmark:
        "results/benchmarks/sample_bags/{variant}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(small_job),
        runtime=minutes(small_job),
    params:
        settings=settings("bags"),
        seed=settings("seed"),
        code=sources("sample_bags"),
    script:
        "../scripts/sample_bags.py"


rule bags:
    input:
        with_all_behind(stage_file(MAIN, "bags", "bags.npz")),
    localrule: True
