"""All that `predict` delivers once its shards are done: tables, figures, each image's files and the page."""

from functools import partial
from types import SimpleNamespace

from milcam.audit.season import AUDIT_COLUMNS, SeasonAudit
from milcam.audit.units import save_units
from milcam.io.files import write_json, write_table, write_text
from milcam.io.model import read_description
from milcam.predict.agreement import compare
from milcam.predict.exports import Exporter
from milcam.predict.findings import find_warnings
from milcam.predict.review import likely_errors, review_rows
from milcam.predict.summary import summarise
from milcam.predict.tables import VISIT_COLUMNS, Season, visit_rows
from milcam.report.prediction import write_prediction
from milcam.report.profiles import write_profiles
from milcam.settings.config import Settings
from milcam.study.manifest import Study
from milcam.study.tracings import Tracings


def deliver_season(
    season: Season,
    study: Study,
    tracings: Tracings | None,
    config: Settings,
    exporter: Exporter,
    threads: int,
    files: SimpleNamespace,
) -> None:
    """`files` has a path for each output of the rule."""
    model, by = read_description(config.model), config.summary.by
    audit, comparison = SeasonAudit(season, tracings, config), compare(season, tracings, by)
    summary_by = partial(summarise, season.rows, carried=season.columns, further=audit.columns)
    doubts = likely_errors(season.images, model["training_looks"])
    review = review_rows(season.images, doubts, config.predict.review_images, files.review)
    warnings = find_warnings(season, model["training_looks"], comparison, study.unusable, by)
    warnings.input.extend(audit.notes())

    errors = ({"likely_error_px": doubt.likely_error_px} for doubt in doubts)
    write_table(files.traits, (row | error for row, error in zip(season.rows, errors, strict=True)))
    write_table(files.summary, summary := summary_by(by))
    write_table(files.by_depth, visit_rows(season), VISIT_COLUMNS)
    write_table(files.audit, audit.rows(), AUDIT_COLUMNS)
    write_json(files.audit_traced, audit.traced)
    save_units(audit.units, files.audit_units)
    write_table(files.failures, season.failures, ("image", "error"))
    write_table(files.review, review, ("image", "label", "reason", "name"))
    write_table(files.compared, comparison.images, ("image",))
    write_table(files.agreement, comparison.agreement, ("images",))
    write_table(files.tracers, comparison.tracers, ("tracer",))
    write_text(files.warnings, "".join(f"{line}\n" for line in [*warnings.model, *warnings.input]))
    profiles = write_profiles(season.rows, by, summary_by, files.figures)
    for mark in files.marks:
        exporter.update(mark.parent, season.images, threads)
    parts = season, summary, profiles, comparison, review, warnings
    write_prediction(*parts, exporter.results, model, config, files.figures, files.page)
