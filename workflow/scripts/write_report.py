from wiring import job

from milcam.io.archives import open_archives
from milcam.io.files import read_json, write_json, write_text
from milcam.io.packs import Site
from milcam.report.costs import stage_costs
from milcam.report.training import run_record, write_report
from milcam.scoring.chance import chance_warnings
from milcam.scoring.evaluation import Results
from milcam.settings.config import Settings
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    study, evaluation, site = frozen.STUDY.read(), read_json(inputs.evaluation), Site.load(inputs.index)
    trainings = {path.parent.parent.name: read_json(path) for path in inputs.trainings}
    config, costs = Settings(**params.config), stage_costs(params.benchmarks)
    with open_archives(inputs.maps) as maps, open_archives(inputs.masks) as masks:
        write_report(study, Results(maps, masks), evaluation, site, trainings, costs, config, outputs.page)
    write_json(outputs.record, run_record(config, trainings))
    write_text(outputs.warnings, "\n".join(chance_warnings(evaluation["bags"], config.classifier)))
