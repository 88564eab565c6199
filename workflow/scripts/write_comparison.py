from wiring import job

from milcam.compare.findings import COLUMNS, classifier_rows, findings, table_1_warnings
from milcam.compare.rows import attention_rows, open_results, segmentation_rows
from milcam.compare.tables import table_rows, write_formats
from milcam.io.files import read_json, write_table, write_text
from milcam.io.packs import Site
from milcam.report.comparison import write_comparison
from milcam.report.costs import stage_costs
from milcam.settings.config import Settings
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    config, runs = Settings(**params.config), [read_json(path) for path in inputs.evaluations]
    methods = {
        "attention": attention_rows(config.compare),
        "segmentation": segmentation_rows(config.compare, bool(inputs.mask_trained)),
    }
    tables = {name: table_rows(rows, runs, config.evaluation.fpr) for name, rows in methods.items()}
    write_formats(tables["attention"], outputs.attention, outputs.attention_markdown, outputs.attention_latex)
    write_formats(
        tables["segmentation"], outputs.segmentation, outputs.segmentation_markdown, outputs.segmentation_latex
    )
    classifiers = classifier_rows([read_json(path)["bags"] for path in inputs.held_out], config.seed)
    write_table(outputs.classifier, classifiers, ("seed", "auc"))
    write_table(outputs.findings, findings(tables, classifiers), COLUMNS)
    write_text(outputs.warnings, "\n".join(table_1_warnings(classifiers, config.classifier)))
    study, site, costs = frozen.STUDY.read(), Site.load(inputs.index), stage_costs(params.benchmarks)
    with open_results(inputs.maps, inputs.mask_trained, inputs.masks) as results:
        write_comparison(study, results, methods, tables, classifiers, runs, site, costs, config, outputs.page)
