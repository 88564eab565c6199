from wiring import job

from milcam.io.files import read_json, write_json, write_table
from milcam.stages.checks import split_records
from milcam.study.study import load_study

with job(snakemake) as (inputs, outputs, params):
    write_json(outputs.problems, sorted(problem for path in inputs.problems for problem in read_json(path)))
    write_table(outputs.splits, split_records(load_study(snakemake.config)))
