"""The report of `compare`: the paper's tables and figures on the user's images."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from milcam.compare.findings import findings, table_1_warnings
from milcam.compare.rows import OURS
from milcam.compare.tables import for_reading, records_on_test
from milcam.io.files import Record
from milcam.io.images import read_image
from milcam.io.packs import Site
from milcam.report.page import new_figure, write_page
from milcam.report.pictures import Strip, View
from milcam.scoring import scores
from milcam.scoring.evaluation import Method, Results, counts_of, cut, traced
from milcam.settings.config import Settings
from milcam.study.manifest import Sample, Study

FIGURE_7_METHODS = ("argmax MIL-CAM", OURS, "argmax U-Net")


def write_comparison(
    study: Study,
    results: Results,
    methods: Mapping[str, Sequence[Method]],
    tables: Mapping[str, Sequence[Record]],
    classifiers: Sequence[Record],
    runs: Sequence[Record],
    site: Site,
    costs: Sequence[Record],
    config: Settings,
    path: Path,
) -> None:
    """Pictures come from the first seed."""
    examples = _best_median_worst(study, runs[0])
    figures = [_figures(sample, title, results, methods, runs[0]) for title, sample in examples.items()]
    weak = [row for row in tables["segmentation"] if row["label"] == "image" and "MIL-CAM" not in row["method"]]
    write_page(
        "comparison.html",
        path,
        warnings=table_1_warnings(classifiers, config.classifier),
        classifiers=classifiers,
        findings=findings(tables, classifiers),
        ours=next(row for row in tables["segmentation"] if row["method"] == OURS),
        rival=max(weak, key=lambda row: row["f1"], default=None),
        mask_trained=next((row for row in tables["segmentation"] if row["method"] == "argmax U-Net"), None),
        tables={name: for_reading(rows) for name, rows in tables.items()},
        curves=_curves(methods["segmentation"], runs, config.evaluation.fpr),
        figures={name: [strips[name] for strips in figures] for name in figures[0]},
        basis=runs[0]["threshold_basis"],
        site=site,
        costs=costs,
        config=config,
        training_bags=sum(len(study.regions[sample.name]) for sample in study.in_split("train")),
    )


def _best_median_worst(study: Study, run: Record) -> dict[str, Sample]:
    """Among the images that hold roots, since any other scores either 0 or 1."""
    records = records_on_test(run, OURS)
    ranked = sorted(
        (counts_of(record).metrics()["f1"], record["image"])
        for record in [record for record in records if record["hits"] + record["misses"]] or records
    )
    by_image = {sample.image: sample for sample in study.samples}
    picks = {"Best": ranked[-1], "Median": ranked[len(ranked) // 2], "Worst": ranked[0]}
    return {f"{rank}, F1 {f1:.2f}: {image}": by_image[image] for rank, (f1, image) in picks.items()}


def _figures(
    sample: Sample, title: str, results: Results, methods: Mapping[str, Sequence[Method]], run: Record
) -> dict[str, Strip]:
    image, (truth, _) = read_image(sample.path), traced(sample)
    view, stored = View(truth), cache(partial(results.scores, sample=sample))
    mask_of = partial(cut, thresholds=run["thresholds"], stored=stored, delivered=partial(results.mask, sample))
    photo, tracing = {"Image": view.photo(image)}, {"Traced": view.mask(truth)}
    shown = [method for name in FIGURE_7_METHODS for method in methods["segmentation"] if method.name == name]
    pictures = {
        "maps": photo | {method.name: view.heat(stored(method.source)) for method in methods["attention"]},
        "cuts": tracing | {method.name: view.mask(mask_of(method)) for method in methods["attention"]},
        "masks": photo | tracing | {method.name: view.mask(mask_of(method)) for method in shown},
        "errors": photo | {"Errors": view.errors(results.mask(sample), truth)},
    }
    return {name: Strip(title, row) for name, row in pictures.items()}


def _curves(methods: Sequence[Method], runs: Sequence[Record], fpr: float) -> list[Figure]:
    (roc_figure, (roc,)), (pr_figure, (precision_recall,)) = new_figure(width=5.6), new_figure(width=5.6)
    for method in (method for method in methods if method.cut == "fpr"):
        counted = np.sum([run["curves"][method.source] for run in runs], axis=0)
        false_alarms, hits = scores.called_root(counted)
        rates, recalls = false_alarms / max(false_alarms[0], 1), hits / max(hits[0], 1)
        precisions = hits / np.where(hits + false_alarms > 0, hits + false_alarms, np.nan)
        marked = {
            "marker": "o",
            "markevery": [scores.cut_at_fpr(counted, fpr)],
            "label": method.name.removesuffix(" Th"),
        }
        roc.plot(np.where(rates > 0, rates, np.nan), recalls, **marked)
        precision_recall.plot(recalls, precisions, **marked)
    roc.axvline(fpr, color="grey", linestyle=":")
    roc.set(title="ROC", xlabel="false positive rate", ylabel="recall", xscale="log", xlim=(1e-4, 1), ylim=(0, 1))
    precision_recall.set(title="Precision and recall", xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1))
    for figure in (roc_figure, pr_figure):
        figure.legend(loc="outside right center", frameon=False, fontsize="small")
    return [roc_figure, pr_figure]
