from wiring import job

from milcam.compare.superpixels import describe_bags
from milcam.io.packs import Tiles

with job(snakemake) as (inputs, outputs, params):
    describe_bags(Tiles(inputs.index, inputs.pixels), params.size, snakemake.threads).save(outputs.instances)
