rule map_attention:
    """One of Table 1's maps, for a shard of the test images."""
    input:
        index=upstream("tiling", "tiles.json"),
        classifier=upstream("classifier", "network.safetensors"),
        model=linear_model,
    output:
        maps="results/stages/compare/{variant}/attention/{method}-{shard}.zip",
    log:
        "results/logs/map_attention/{variant}.shard-{shard}-{method}.log",
    benchmark:
        "results/benchmarks/map_attention/{variant}.shard-{shard}-{method}.tsv"
    conda:
        TORCH_ENV
    threads: 4
    resources:
        mem_mb=memory(attention_job),
        runtime=minutes(attention_job),
        gpu=1,
    params:
        settings=compare_settings(*Attention.model_fields),
        level=lambda wildcards: config_of(wildcards).features.level,
        seed=settings("seed"),
        mixed_precision=settings("mixed_precision"),
        rows=shard_digest("test"),
        method_code=method_code(ATTENTION),
        code=sources("map_attention"),
    script:
        "../scripts/map_attention.py"


rule describe_bags:
    """The baselines' training superpixels. Every seed draws from these."""
    input:
        index=upstream("tiling", "tiles.json"),
        pixels=upstream("tiling", "tiles.bin"),
    output:
        instances="results/stages/compare/superpixels/bags.npz",
    log:
        "results/logs/describe_bags/main.log",
    benchmark:
        "results/benchmarks/describe_bags/main.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 4
    resources:
        mem_mb=memory(small_job),
        runtime=minutes(small_job),
    params:
        size=COMPARE.superpixel_size,
        code=sources("describe_bags"),
    script:
        "../scripts/describe_bags.py"


rule describe_images:
    """The superpixels of a shard of the images that the baselines score."""
    input:
        index=upstream("tiling", "tiles.json"),
    output:
        described="results/stages/compare/superpixels/images-{shard}.npy",
    log:
        "results/logs/describe_images/main.shard-{shard}.log",
    benchmark:
        "results/benchmarks/describe_images/main.shard-{shard}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 4
    resources:
        mem_mb=memory(superpixel_job),
        runtime=minutes(superpixel_job),
    params:
        size=COMPARE.superpixel_size,
        rows=shard_digest("compared"),
        code=sources("describe_images"),
    script:
        "../scripts/describe_images.py"


rule map_baseline:
    """Fit one of Table 2's baselines, and score a shard with it."""
    input:
        instances=rules.describe_bags.output.instances,
        described=rules.describe_images.output.described,
    output:
        maps="results/stages/compare/{variant}/baselines/{method}-{shard}.zip",
    log:
        "results/logs/map_baseline/{variant}.shard-{shard}-{method}.log",
    benchmark:
        "results/benchmarks/map_baseline/{variant}.shard-{shard}-{method}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(superpixel_job),
        runtime=minutes(superpixel_job),
    params:
        seed=settings("seed"),
        method_code=method_code(BASELINES),
        code=sources("map_baseline"),
    script:
        "../scripts/map_baseline.py"


rule evaluate_methods:
    """Score one seed's methods on the test images."""
    input:
        maps=compared_maps,
        mask_trained=mask_trained_maps,
        masks=every_shard("crf", "masks-{shard}.zip"),
    output:
        evaluation="results/stages/compare/{variant}/evaluation.json",
    log:
        "results/logs/evaluate_methods/{variant}.log",
    benchmark:
        "results/benchmarks/evaluate_methods/{variant}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 4
    resources:
        mem_mb=memory(image_job(400)),
        runtime=minutes(image_job(400)),
    params:
        settings=compare_settings("attention", "baselines"),
        fpr=SETTINGS.evaluation.fpr,
        rows=study_digest,
        code=sources("evaluate_methods"),
    script:
        "../scripts/evaluate_methods.py"


rule write_comparison:
    """The paper's two tables over all seeds, and one page with its figures."""
    input:
        evaluations=seed_evaluations,
        held_out=attention_classifiers,
        index=upstream("tiling", "tiles.json"),
        maps=first_seed(compared_maps),
        mask_trained=first_seed(mask_trained_maps),
        masks=first_seed(every_shard("crf", "masks-{shard}.zip")),
    output:
        attention=report(
            "results/compare/tables/attention.tsv", caption="../report/attention.rst", category="Comparison"
        ),
        attention_markdown="results/compare/tables/attention.md",
        attention_latex="results/compare/tables/attention.tex",
        segmentation=report(
            "results/compare/tables/segmentation.tsv", caption="../report/segmentation.rst", category="Comparison"
        ),
        segmentation_markdown="results/compare/tables/segmentation.md",
        segmentation_latex="results/compare/tables/segmentation.tex",
        findings=report("results/compare/tables/findings.tsv", caption="../report/findings.rst", category="Comparison"),
        classifier="results/compare/tables/classifier.tsv",
        warnings="results/compare/warnings.txt",
        page=report("results/compare/report.html", caption="../report/page.rst", category="Comparison"),
    log:
        "results/logs/write_comparison.log",
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(image_job(120)),
        runtime=minutes(image_job(120)),
    params:
        config=SETTINGS.plain(),
        benchmarks=benchmark_patterns(*SEEDS, *MASK_TRAINED.values(), *LABELS_ALONE.values()),
        rows=study_digest,
        code=sources("write_comparison"),
    script:
        "../scripts/write_comparison.py"


rule compare:
    input:
        with_all_behind(rules.write_comparison.output),
    localrule: True
