from wiring import job

from milcam.io.archives import open_archives
from milcam.io.files import write_json
from milcam.io.packs import Site
from milcam.scoring.evaluation import Results
from milcam.stages.evaluation import evaluate_stages
from milcam.study.manifest import load_study

with job(snakemake) as (inputs, outputs, params):
    study, recipe = load_study(snakemake.config), params.recipe | {"evaluation": params.settings}
    with open_archives(inputs.maps) as maps, open_archives(inputs.masks) as masks:
        scored = evaluate_stages(
            study, Results(maps, masks), recipe, Site.load(inputs.index).root_width, snakemake.threads
        )
    write_json(outputs.evaluation, scored)
