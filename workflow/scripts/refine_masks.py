from wiring import job

from milcam.io.files import read_json
from milcam.io.packs import Site
from milcam.settings.stages import Crf
from milcam.stages.crf import write_masks
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    samples = frozen.STUDY.read().shard("all", snakemake.wildcards.shard)
    settings = Crf(**params.settings | (read_json(*inputs.calibration) if inputs.calibration else {}))
    write_masks(samples, inputs.maps, settings, Site.load(inputs.index).root_width, snakemake.threads, outputs.masks)
