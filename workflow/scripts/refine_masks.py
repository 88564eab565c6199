from wiring import job

from milcam.io.packs import Site
from milcam.stages.crf import write_masks
from milcam.study.study import load_study

with job(snakemake) as (inputs, outputs, params):
    samples = load_study(snakemake.config).shard("all", snakemake.wildcards.shard)
    root_width = Site.load(inputs.index).root_width
    write_masks(samples, inputs.maps, params.settings, root_width, snakemake.threads, outputs.masks)
