from wiring import job

from milcam.io.packs import Tiles
from milcam.stages.tiling import pack_masks
from milcam.study.manifest import load_study

with job(snakemake) as (inputs, outputs, params):
    pack_masks(load_study(snakemake.config), Tiles(inputs.index, inputs.pixels), outputs.labels)
