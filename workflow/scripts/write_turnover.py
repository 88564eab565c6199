from itertools import chain
from pathlib import Path

from wiring import job

from milcam.io.archives import open_archives
from milcam.io.files import read_json, write_table, write_text
from milcam.predict.places import described
from milcam.predict.store import Store
from milcam.report.turnover import write_turnover
from milcam.turnover.delivery import lifespan_rows, warnings_of, write_pictures
from milcam.turnover.rates import summarise
from milcam.turnover.rootfly import write_rootfly
from milcam.turnover.survival import with_diameter_classes
from milcam.turnover.tables import gathered
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    config, samples = frozen.SETTINGS.read(), frozen.SEASON.read().samples
    windows, predicted = (list(chain(*map(read_json, shards))) for shards in (inputs.records, inputs.predicted))
    tables = gathered(windows, samples, described(samples, config.predict, config.summary), predicted)
    tables.roots = with_diameter_classes(tables.roots, config.predict, tables.unit)

    write_table(outputs.alignment, tables.alignment)
    write_table(outputs.traits, tables.traits)
    write_table(
        outputs.changes, tables.changes, () if tables.changes else ("image", "standing_px", "produced_px", "lost_px")
    )
    write_table(outputs.roots, tables.roots, ("series", "root"))
    write_table(outputs.sightings, tables.sightings, ("series", "root"))
    write_table(outputs.failures, tables.failures, ("image", "error"))
    write_table(outputs.summary, summary := summarise(tables, config.summary.by), config.summary.by or ["intervals"])
    write_table(outputs.by_tube, summarise(tables, ["experiment", "tube"]), ("experiment", "tube"))
    write_table(outputs.by_depth, summarise(tables, ["depth_class"]), ["depth_class"])
    write_table(outputs.lifespans, lifespans := lifespan_rows(tables.roots), ("diameter_class", "depth_class"))
    write_rootfly(tables, outputs.rootfly)
    write_text(outputs.warnings, "".join(f"{line}\n" for line in warnings_of(tables)))
    with open_archives(inputs.pictures) as archives:
        write_pictures(tables, archives, outputs.masks, outputs.strips)
    write_turnover(tables, summary, lifespans, config, outputs.strips, outputs.figures, outputs.page)
    keys = {visit["name"]: [window["key"]] for window in windows for visit in window["visits"]}
    Store(Path(params.store)).prune({str(sample.path): keys[sample.name] for sample in samples})
