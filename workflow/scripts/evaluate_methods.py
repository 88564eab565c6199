from wiring import job

from milcam.compare.rows import attention_rows, evaluate_methods, open_results, segmentation_rows
from milcam.io.files import write_json
from milcam.settings.compare import Compare
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    settings = Compare(**params.settings)
    methods = attention_rows(settings) + segmentation_rows(settings, bool(inputs.mask_trained))
    with open_results(inputs.maps, inputs.mask_trained, inputs.masks) as results:
        evaluation = evaluate_methods(frozen.STUDY.read(), results, methods, params.fpr, snakemake.threads)
    write_json(outputs.evaluation, evaluation)
