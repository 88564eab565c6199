from pathlib import Path

from wiring import job

from milcam.io.archives import open_archives
from milcam.predict.exports import Exporter
from milcam.predict.places import described
from milcam.predict.results import Results
from milcam.predict.store import Store
from milcam.predict.tables import gathered
from milcam.report.season import deliver_season
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params), open_archives(inputs.results) as archives:
    config, study, store = frozen.SETTINGS.read(), frozen.SEASON.read(), Store(Path(params.store))
    season = gathered(inputs.records, study.samples, described(study.samples, config.predict, config.summary))
    exporter = Exporter(Results(archives), store, config.predict, params.exporter)
    deliver_season(season, study, frozen.TRACED_LENGTHS.read(), config, exporter, snakemake.threads, outputs)
    store.prune({str(image.sample.path): image.record["keys"] for image in season.images})
