from wiring import job

from milcam.io.archives import open_archives
from milcam.io.files import write_json
from milcam.io.packs import Site
from milcam.stages.crf import best_threshold
from milcam.study.manifest import load_study

with job(snakemake) as (inputs, outputs, params):
    samples, site = load_study(snakemake.config).calibration_samples(), Site.load(inputs.index)
    with open_archives(inputs.maps) as maps:
        threshold = best_threshold(samples, maps, params.settings, site.root_width, snakemake.threads)
    write_json(outputs.choice, {"threshold": threshold})
