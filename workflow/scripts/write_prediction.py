import gc
from functools import partial
from pathlib import Path

from wiring import job

from milcam.audit.season import AUDIT_COLUMNS, SeasonAudit
from milcam.audit.units import save_units
from milcam.io.archives import open_archives
from milcam.io.files import write_json, write_table, write_text
from milcam.io.model import read_description
from milcam.predict.agreement import compare
from milcam.predict.exports import Exporter
from milcam.predict.findings import find_warnings
from milcam.predict.places import described
from milcam.predict.results import Results
from milcam.predict.review import likely_errors, review_rows
from milcam.predict.store import Store
from milcam.predict.summary import summarise
from milcam.predict.tables import VISIT_COLUMNS, gathered, visit_rows
from milcam.report.prediction import write_prediction
from milcam.report.profiles import write_profiles
from milcam.wiring import frozen

gc.disable()  # it would sweep a season's records over and over, and they hold no cycles
with job(snakemake) as (inputs, outputs, params):
    config, study = frozen.SETTINGS.read(), frozen.SEASON.read()
    model, by = read_description(config.model), config.summary.by
    season = gathered(inputs.records, study.samples, described(study.samples, config.predict, config.summary))
    audit = SeasonAudit(season, frozen.TRACED_LENGTHS.read(), config)
    summary_by = partial(summarise, season.rows, carried=season.columns, further=audit.columns)
    doubts = likely_errors(season.images, model["training_looks"])
    review = review_rows(season.images, doubts, config.predict.review_images, outputs.review)
    comparison = compare(season, frozen.TRACED_LENGTHS.read(), by)
    warnings = find_warnings(season, model["training_looks"], comparison, study.unusable, by)
    warnings.input.extend(audit.notes())

    errors = ({"likely_error_px": doubt.likely_error_px} for doubt in doubts)
    write_table(outputs.traits, (row | error for row, error in zip(season.rows, errors, strict=True)))
    write_table(outputs.summary, summary := summary_by(by))
    write_table(outputs.by_depth, visit_rows(season), VISIT_COLUMNS)
    write_table(outputs.audit, audit.rows(), AUDIT_COLUMNS)
    write_json(outputs.audit_traced, audit.traced)
    save_units(audit.units, outputs.audit_units)
    write_table(outputs.failures, season.failures, ("image", "error"))
    write_table(outputs.review, review, ("image", "label", "reason", "name"))
    write_table(outputs.compared, comparison.images, ("image",))
    write_table(outputs.agreement, comparison.agreement, ("images",))
    write_table(outputs.tracers, comparison.tracers, ("tracer",))
    write_text(outputs.warnings, "".join(f"{line}\n" for line in [*warnings.model, *warnings.input]))
    profiles = write_profiles(season.rows, by, summary_by, outputs.figures)
    store = Store(Path(params.store))
    with open_archives(inputs.results) as archives:
        exporter = Exporter(results := Results(archives), store, config.predict, params.exporter)
        for mark in outputs.marks:
            exporter.update(mark.parent, season.images, snakemake.threads)
        parts = season, summary, profiles, comparison, review, warnings
        write_prediction(*parts, results, model, config, outputs.figures, outputs.page)
    store.prune({str(image.sample.path): image.record["keys"] for image in season.images})
