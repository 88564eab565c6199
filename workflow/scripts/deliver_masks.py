from wiring import job

from milcam.stages.delivery import deliver_masks
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    deliver_masks(frozen.STUDY.read().samples, inputs.masks, outputs.masks)
