from wiring import job

from milcam.io.archives import unpack

with job(snakemake) as (inputs, outputs, params):
    unpack(inputs.masks, outputs.masks)
