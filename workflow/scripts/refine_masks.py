from wiring import job

from milcam.io.files import read_json
from milcam.io.packs import Site
from milcam.stages.crf import write_masks
from milcam.study.manifest import load_study

with job(snakemake) as (inputs, outputs, params):
    samples = load_study(snakemake.config).shard("all", snakemake.wildcards.shard)
    settings = params.settings | (read_json(*inputs.calibration) if inputs.calibration else {})
    write_masks(samples, inputs.maps, settings, Site.load(inputs.index).root_width, snakemake.threads, outputs.masks)
