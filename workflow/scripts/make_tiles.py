from wiring import job

from milcam.settings.stages import Tiling
from milcam.stages.tiling import make_tiles
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    study = frozen.STUDY.read()
    make_tiles(
        study,
        Tiling(**params.settings),
        params.supervision,
        params.seed,
        snakemake.threads,
        outputs.index,
        outputs.pixels,
    )
