from wiring import job

from milcam.io.files import write_table
from milcam.study.checks import split_records
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    write_table(outputs.splits, split_records(frozen.STUDY.read()))
