from wiring import job

from milcam.io.files import read_json
from milcam.stages.evaluation import write_tables
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    study, evaluation = frozen.STUDY.read(), read_json(inputs.evaluation)
    write_tables(study, evaluation, outputs.scores, outputs.images, outputs.bags, outputs.doubtful)
