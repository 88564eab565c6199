from wiring import job

from milcam.stages.tiling import make_tiles
from milcam.study.manifest import load_study

with job(snakemake) as (inputs, outputs, params):
    study = load_study(snakemake.config)
    make_tiles(
        study, params.settings, params.supervision, params.seed, snakemake.threads, outputs.index, outputs.pixels
    )
