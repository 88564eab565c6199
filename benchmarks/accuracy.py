"""Train on every set in a folder with the default config, and write the test scores, time and memory.

A set is a folder with samples.tsv, and perhaps tile_labels.tsv. Finished work under --out is reused.
"""

import argparse
import json
import random
import statistics
from pathlib import Path

from harness import publish, snakemake

from milcam.io.files import Record, read_json, read_table, write_json, write_table

STAGES = ("classifier", "attention", "unet_labels", "unet_argmax", "crf")
NO_EVIDENCE = {"least_evidence": 0}
ABLATIONS = {
    "no drawn roots or blending in self-training": {"unet": {"drawn_crops": 0, "batch_size": 14}},
    "no degraded crops or brown roots": {"unet": {"degrade": False, "brown_share": 0}},
    "no plain soil crops, one alarm a tile": {"unet": {"soil_crops": 0, "alarms_per_tile": 1}},
    "no averaged teacher": {"unet": {"averaging": 0}},
    "weak pieces kept": {"pseudo_labels": NO_EVIDENCE, "unet": NO_EVIDENCE, "crf": NO_EVIDENCE},
    "no survey of the roots": {"tiling": {"scale": 1, "root_width": 4, "dark_share": 0.5}},
}
LABELLINGS = {"25 % of the labels": (0.25, 0.0), "50 % of the labels": (0.5, 0.0), "10 % flipped": (1.0, 0.1)}


def sheets_of(folder: Path) -> list[str]:
    return [f"{name}={path}" for name in ("samples", "tile_labels") if (path := folder / f"{name}.tsv").exists()]


def with_changed_labels(source: Path, study: Path, share: float, flipped: float) -> list[str]:
    """Copy the sheets, keeping a share of the training labels and flipping some of those."""
    sheets = {
        name: read_table(path) for name in ("samples", "tile_labels") if (path := source / f"{name}.tsv").exists()
    }
    training = [row for row in sheets["samples"] if row.get("split", "train") == "train"]
    labelled = list(sheets.get("tile_labels", training))
    random.Random(0).shuffle(labelled)
    for row in labelled[: round(flipped * len(labelled))]:
        row["label"] = {"root": "soil", "soil": "root"}[row["label"]]
    for row in labelled[round(share * len(labelled)) :] + (training if "tile_labels" in sheets else []):
        row["label"] = ""
    for name, rows in sheets.items():
        moved = (
            {key: source / cell if cell and key in ("image", "mask") else cell for key, cell in row.items()}
            for row in rows
        )
        write_table(study / f"{name}.tsv", moved)
    return sheets_of(study)


def swept(study: Path, sheets: list[str], sweep: Record, cores: int) -> list[Record]:
    """Each variant's test scores by stage."""
    snakemake(study, ["results/sweep/report.html"], [*sheets, f"sweep={json.dumps(sweep)}"], cores)
    names = [row["variant"] for row in read_table(study / "results/sweep/tables/scores.tsv")]
    runs = [read_json(study / f"results/stages/evaluation/{name}/evaluation.json")["scores"] for name in names]
    return [{row["stage"]: row for row in run if row["split"] == "test"} for run in runs]


def summarised(runs: list[Record]) -> Record:
    row: Record = {f"{stage}_f1": statistics.mean(run[stage]["f1"] for run in runs) for stage in STAGES}
    row["crf_f1_sd"] = statistics.stdev(run["crf"]["f1"] for run in runs) if runs[1:] else None
    for metric in ("precision", "recall", "centre_line_f1", "root_free_fpr"):
        values = [run["crf"][metric] for run in runs]
        row[metric] = None if None in values else statistics.mean(values)
    return row | {"seeds": len(runs)}


def benchmark(source: Path, options: argparse.Namespace) -> list[Record]:
    study, sheets, cores, rows = options.out / source.name, sheets_of(source), options.cores, {}
    if "default" in options.parts:
        if not (study / "cost.json").exists():
            write_json(study / "cost.json", snakemake(study, [], sheets, cores))
        seeds = swept(study, sheets, {"seed": list(range(options.seeds))}, cores)
        rows["default"] = summarised(seeds) | read_json(study / "cost.json")
    for title, changes in ABLATIONS.items() if "ablations" in options.parts else ():
        sweep = {section: {key: [value] for key, value in values.items()} for section, values in changes.items()}
        rows[title] = summarised(swept(study, sheets, sweep, cores))
    for title, (share, flipped) in LABELLINGS.items() if "labels" in options.parts else ():
        own = options.out / f"{source.name}-{share}-{flipped}"
        rows[title] = summarised(swept(own, with_changed_labels(source, own, share, flipped), {"seed": [0]}, cores))
    return [{"set": source.name, "run": title} | row for title, row in rows.items()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=lambda text: Path(text).resolve(), help="a set, or a folder of them")
    parser.add_argument("--out", type=lambda text: Path(text).resolve(), default="results/benchmark")
    parser.add_argument("--parts", nargs="+", choices=("default", "ablations", "labels"), default=["default"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    sources = [
        sheet.parent for pattern in ("samples.tsv", "*/samples.tsv") for sheet in sorted(options.sets.glob(pattern))
    ]
    if not sources:
        parser.error(f"no samples.tsv in {options.sets} or its folders")
    publish([row for source in sources for row in benchmark(source, options)], options.out / "accuracy.tsv")
