from wiring import job

from milcam.io.files import read_json, write_table
from milcam.report.costs import stage_costs
from milcam.report.tracking import write_tracking
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    evaluations = [read_json(path) for path in inputs.evaluations]
    write_table(outputs.scores, (row for each in evaluations for row in each["scores"]), ("name", "stage"))
    write_table(outputs.areas, (row for each in evaluations for row in each["areas"]))
    write_tracking(frozen.SEQUENCES.read(), evaluations, inputs, stage_costs(params.benchmarks), outputs.page)
