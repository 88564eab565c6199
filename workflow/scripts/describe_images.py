from wiring import job

from milcam.compare.superpixels import write_descriptions
from milcam.io.packs import Site
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    samples = frozen.STUDY.read().shard("compared", snakemake.wildcards.shard)
    write_descriptions(samples, Site.load(inputs.index).scale, params.size, snakemake.threads, outputs.described)
