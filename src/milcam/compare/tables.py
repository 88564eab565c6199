"""The two tables: mean and deviation over seeds, with a bootstrap interval over test images."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import default_rng

from milcam.compare.rows import MASK_TRAINED
from milcam.io.files import Record, write_table, write_text
from milcam.scoring import scores
from milcam.scoring.evaluation import Method, pooled

METRICS = {"precision": "Precision", "recall": "Recall", "f1": "F1", "iou": "IoU", "centre_line_f1": "Centre-line F1"}
RESAMPLES = 2000


def table_rows(methods: Sequence[Method], runs: Sequence[Record], fpr: float) -> list[Record]:
    """`runs` holds one evaluation for each seed."""
    rows = []
    for method in methods:
        by_seed = [records_on_test(run, method.name) for run in runs]
        if not all(by_seed):
            continue  # no validation masks and no held-out soil to fit its threshold on
        row: Record = {"method": method.name}
        measured = [pooled(records) for records in by_seed]
        for metric in (*METRICS, "fpr"):
            values = [run[metric] for run in measured]
            row |= {
                metric: float(np.mean(values)),
                f"{metric}_sd": float(np.std(values, ddof=1)) if values[1:] else None,
            }
        row["f1_low"], row["f1_high"] = f1_interval(by_seed)
        if method.cut == "fpr":
            curves = [np.array(run["curves"][method.source]) for run in runs]
            points = [scores.counts_at(curve, scores.cut_at_fpr(curve, fpr)).metrics()["f1"] for curve in curves]
            row["f1_at_test_fpr"] = float(np.mean(points))
        label = "pixel" if method.source == MASK_TRAINED else "image"
        rows.append(row | {"label": label, "seeds": len(runs), "images": len(by_seed[0])})
    return rows


def records_on_test(run: Record, method: str) -> list[Record]:
    return [record for record in run["images"] if (record["method"], record["split"]) == (method, "test")]


def f1_interval(by_seed: Sequence[Sequence[Record]]) -> tuple[float, float]:
    """95 % interval of the seeds' mean pooled F1, redrawing the test images. Every method gets the same draws."""
    hits = np.array([[2 * record["hits"] for record in records] for records in by_seed])
    totals = hits + np.array([[record["false_alarms"] + record["misses"] for record in records] for records in by_seed])
    rng, count, means = default_rng(0), hits.shape[1], []
    for _ in range(RESAMPLES):
        times = np.bincount(rng.integers(count, size=count), minlength=count)
        means.append(np.mean(np.where(totals @ times > 0, hits @ times / np.maximum(totals @ times, 1), 1.0)))
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def for_reading(rows: Sequence[Record]) -> list[dict[str, str]]:
    def with_deviation(row: Record, metric: str) -> str:
        return f"{row[metric]:.3f}" + ("" if row[f"{metric}_sd"] is None else f" ± {row[f'{metric}_sd']:.3f}")

    return [
        {"Method": row["method"], "Labels": row["label"]}
        | {heading: with_deviation(row, metric) for metric, heading in METRICS.items()}
        | {"F1, 95 % interval": f"{row['f1_low']:.2f}–{row['f1_high']:.2f}", "FPR reached": f"{row['fpr']:.4f}"}
        for row in rows
    ]


def write_formats(rows: Sequence[Record], tsv: Path, markdown: Path, latex: Path) -> None:
    write_table(tsv, rows, ("method", *METRICS))
    readable = for_reading(rows)
    header, body = list(readable[0]), [list(row.values()) for row in readable]
    write_text(markdown, "".join(f"| {' | '.join(cells)} |\n" for cells in [header, ["---"] * len(header), *body]))
    lines = [" & ".join(map(_latex_text, cells)) + r" \\" for cells in [header, *body]]
    opening = r"\begin{tabular}{ll" + "r" * (len(header) - 2) + "}"
    write_text(latex, "\n".join([opening, r"\hline", lines[0], r"\hline", *lines[1:], r"\hline", r"\end{tabular}", ""]))


def _latex_text(text: str) -> str:
    return re.sub(r"([%&_#${}])", r"\\\1", text).replace("±", r"$\pm$").replace("–", "--")
