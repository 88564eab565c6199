from itertools import chain
from pathlib import Path

from wiring import job

from milcam.io.archives import open_archives
from milcam.io.files import read_json
from milcam.predict.places import described
from milcam.predict.store import Store
from milcam.report.turnover import write_turnover
from milcam.turnover.delivery import write_pictures, write_tables
from milcam.turnover.survival import with_diameter_classes
from milcam.turnover.tables import gathered
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    config, samples = frozen.SETTINGS.read(), frozen.SEASON.read().samples
    windows, predicted = (list(chain(*map(read_json, shards))) for shards in (inputs.records, inputs.predicted))
    tables = gathered(windows, samples, described(samples, config.predict, config.summary), predicted)
    tables.roots = with_diameter_classes(tables.roots, config.predict, tables.unit)

    summary, lifespans = write_tables(tables, config.summary.by, outputs)
    with open_archives(inputs.pictures) as archives:
        write_pictures(tables, archives, outputs.masks, outputs.strips)
    write_turnover(tables, summary, lifespans, config, outputs.strips, outputs.figures, outputs.page)
    keys = {visit["name"]: [window["key"]] for window in windows for visit in window["visits"]}
    Store(Path(params.store)).prune({str(sample.path): keys[sample.name] for sample in samples})
