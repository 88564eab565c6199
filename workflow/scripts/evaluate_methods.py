from dataclasses import asdict

from wiring import job

from milcam.compare.rows import attention_rows, open_results, segmentation_rows
from milcam.io.files import write_json
from milcam.scoring.evaluation import evaluate
from milcam.study.manifest import load_study

with job(snakemake) as (inputs, outputs, params):
    study = load_study(snakemake.config)
    methods = attention_rows(params.settings) + segmentation_rows(params.settings, bool(inputs.mask_trained))
    with open_results(inputs.maps, inputs.mask_trained, inputs.masks) as results:
        evaluation = evaluate(study, study.masked("test"), results, methods, params.fpr, snakemake.threads)
    write_json(outputs.evaluation, asdict(evaluation))
