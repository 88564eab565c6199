"""A sweep's variants in one table and one plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from milcam.io.files import Record, write_table
from milcam.report.page import literal, new_figure, write_page

MEASURES = {"val_f1": "F1, validation", "test_f1": "F1, test", "check_accuracy": "accuracy, held-out labels"}


def sweep_row(name: str, values: Mapping[str, Any], evaluation: Record) -> Record:
    row: Record = {"variant": name} | {key: str(value) for key, value in values.items()}
    for split in ("val", "test"):
        for scores in evaluation["scores"]:
            if scores["stage"].startswith("crf") and scores["split"] == split:
                row |= {f"{split}_{metric}": scores[metric] for metric in ("precision", "recall", "f1", "iou")}
    for bags in evaluation["bags"]:
        if (bags["stage"], bags["split"]) == ("crf", "check"):
            row["check_accuracy"] = bags["accuracy"]
    return row


def write_sweep(rows: Sequence[Record], keys: Sequence[str], table: Path, page: Path) -> None:
    write_table(table, rows)
    measures = [measure for measure in MEASURES if measure in rows[0]]
    basis = next((measure for measure in measures if measure != "test_f1"), None)
    best = max(rows, key=lambda row: row[basis]) if basis else None
    plot = _plot(rows, keys, measures) if measures else None
    write_page("sweep.html", page, rows=rows, keys=keys, plot=plot, best=best, basis=basis, titles=MEASURES)


def _plot(rows: Sequence[Record], keys: Sequence[str], measures: Sequence[str]) -> Figure:
    figure, (panel,) = new_figure(width=7)
    figure.set_figheight(1.6 + 0.3 * len(rows))
    for measure, marker in zip(measures, "osD", strict=False):
        panel.plot([row[measure] for row in rows], range(len(rows)), marker, label=MEASURES[measure])
    panel.set_yticks(range(len(rows)), [literal(", ".join(row[key] for key in keys)) for row in rows])
    panel.set(ylabel=",\n".join(keys), ylim=(len(rows) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure
