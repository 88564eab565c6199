from wiring import job

from milcam.predict.exports import write_files
from milcam.predict.tables import gathered

with job(snakemake) as (inputs, outputs, params):
    records, _ = gathered(inputs.records)
    write_files(records, outputs.folder, snakemake.wildcards.kind, snakemake.threads)
