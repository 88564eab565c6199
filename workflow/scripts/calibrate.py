from wiring import job

from milcam.io.archives import open_archives
from milcam.io.files import write_json
from milcam.io.packs import Site
from milcam.settings.stages import Crf
from milcam.stages.crf import best_threshold
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    samples, site = frozen.STUDY.read().calibration_samples(), Site.load(inputs.index)
    with open_archives(inputs.maps) as maps:
        threshold = best_threshold(samples, maps, Crf(**params.settings), site.root_width, snakemake.threads)
    write_json(outputs.choice, {"threshold": threshold})
