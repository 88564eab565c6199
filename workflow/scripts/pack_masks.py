from wiring import job

from milcam.io.packs import Tiles
from milcam.stages.tiling import pack_masks
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    pack_masks(frozen.STUDY.read(), Tiles(inputs.index, inputs.pixels), outputs.labels)
