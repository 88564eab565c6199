from wiring import job

from milcam.errors import refuse
from milcam.io.files import read_json

with job(snakemake) as (inputs, outputs, params):
    refuse(sorted(problem for path in inputs.problems for problem in read_json(path)))
