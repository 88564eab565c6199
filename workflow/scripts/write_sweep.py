from wiring import job

from milcam.io.files import read_json
from milcam.report.sweep import sweep_row, write_sweep

with job(snakemake) as (inputs, outputs, params):
    variants = zip(params.variants.items(), inputs.evaluations, strict=True)
    rows = [sweep_row(name, values, read_json(path)) for (name, values), path in variants]
    write_sweep(rows, list(next(iter(params.variants.values()))), outputs.table, outputs.page)
