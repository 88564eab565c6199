from wiring import job

from milcam.io.files import read_json
from milcam.stages.evaluation import write_tables
from milcam.study.manifest import load_study

with job(snakemake) as (inputs, outputs, params):
    study, evaluation = load_study(snakemake.config), read_json(inputs.evaluation)
    write_tables(study, evaluation, outputs.scores, outputs.images, outputs.bags, outputs.doubtful)
