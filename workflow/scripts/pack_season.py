from wiring import job

from milcam.io.packs import Tiles
from milcam.settings.stages import Tiling
from milcam.stages.season import pack_season
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    study, tiles = frozen.STUDY.read(), Tiles(inputs.index, inputs.pixels)
    pack_season(study, tiles, Tiling(**params.tiling), params.most, snakemake.threads, outputs.index, outputs.pixels)
