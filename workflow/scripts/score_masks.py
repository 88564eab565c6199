from wiring import job

from milcam.io.archives import open_archives
from milcam.io.files import read_json, write_json
from milcam.io.packs import Site
from milcam.scoring.evaluation import Results
from milcam.settings.config import Settings
from milcam.stages.evaluation import score_shard
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    study, recipe, site = frozen.STUDY.read(), Settings(**params.recipe), Site.load(inputs.index)
    samples, tallies = study.shard("evaluated", snakemake.wildcards.shard), list(map(read_json, inputs.tallies))
    with open_archives(inputs.maps) as maps, open_archives(inputs.masks) as masks:
        scored = score_shard(study, samples, Results(maps, masks), tallies, recipe, site.root_width, snakemake.threads)
    write_json(outputs.scores, scored)
