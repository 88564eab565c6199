"""Train on every set in a folder with the default config, and measure F1 and root length on its test images.

A set is a folder with samples.tsv, and perhaps tile_labels.tsv and traced_lengths.tsv. Finished work under --out is
reused, and an ablation shares the stages before its first change.
"""

import argparse
import json
import random
import statistics
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from harness import publish, snakemake

from milcam import measure
from milcam.io.files import Record, read_json, read_table, write_json, write_table
from milcam.io.images import image_shape, read_mask
from milcam.scoring.scores import Counts
from milcam.settings.config import Settings
from milcam.wiring.variants import Variants, sweep_grid

ABLATIONS: dict[str, Record] = {
    "no-season": {"unet": {"season_tiles": [0]}},
    "no-milcam": {"milcam": {"epochs": [0]}},
    "no-ageing": {"unet": {"aged_share": [0]}},
    "fixed-threshold": {"crf": {"threshold": [0.2], "follow_crests": [False]}},
}
LABELLINGS = {"quarter-of-labels": (0.25, 0.0), "half-of-labels": (0.5, 0.0), "tenth-flipped": (1.0, 0.1)}
GROUPINGS = ("crop", "date")  # the first that a sheet has
MOST_GROUPS = 8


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


def variant_masks(study: Path, sheets: list[str], sweep: Record, cores: int) -> Path:
    (changes,) = sweep_grid(sweep)
    masks = f"results/sweep/variants/{Variants(Settings()).add(changes)}/masks"
    snakemake(study, [masks], [*sheets, f"sweep={json.dumps(sweep)}"], cores)
    return study / masks


@cache
def traits(path: Path) -> Record:
    return measure(read_mask(path, image_shape(path)))


def scored(source: Path, masks: Path) -> Record:
    rows = [row for row in read_table(source / "samples.tsv") if row["split"] == "test"]
    pairs = [(masks / f"{Path(row['image']).stem}.png", source / row["mask"]) for row in rows]
    counts = [Counts.of(*(read_mask(path, image_shape(path)) for path in pair)) for pair in pairs]
    lengths, areas = (
        np.array([[traits(path)[name] for path in pair] for pair in pairs]) for name in ("length_px", "area_px2")
    )
    root_free = [own for own in counts if not own.hits + own.misses]
    pooled = sum(counts, Counts()).metrics()
    return {name: pooled[name] for name in ("f1", "precision", "recall")} | {
        "length": _ratio(lengths),
        "width": _ratio(areas) / _ratio(lengths),
        "r2": np.corrcoef(lengths[:, 0], _reference(source, rows, lengths[:, 1]))[0, 1] ** 2,
        "root_free_percent": 100 * sum(root_free, Counts()).metrics()["fpr"] if root_free else None,
        "length_by_group": _by_group(rows, lengths),
    }


def _ratio(found_and_true: np.ndarray) -> float:
    return float(np.divide(*found_and_true.sum(axis=0)))


def _reference(source: Path, rows: list[Record], from_masks: np.ndarray) -> np.ndarray:
    """The tracers' median length where there is one, and otherwise the masks'."""
    if not (sheet := source / "traced_lengths.tsv").exists():
        return from_masks
    traced = defaultdict(list)
    for row in read_table(sheet):
        traced[row["image"]].append(float(row["length_mm"]))
    return np.array([statistics.median(traced[row["image"]]) / float(row["mm_per_px"]) for row in rows])


def _by_group(rows: list[Record], lengths: np.ndarray) -> str:
    groups = np.array([next((row[column] for column in GROUPINGS if column in row), "") for row in rows])
    names = [name for name in sorted(set(groups)) if lengths[groups == name, 1].any()]
    return ", ".join(f"{name} {_ratio(lengths[groups == name]):.2f}" for name in names if len(names) <= MOST_GROUPS)


def benchmark(source: Path, run: str, seed: int, out: Path, cores: int) -> Record:
    study, sheets, named = out / source.name, sheets_of(source), {"set": source.name, "run": run, "seed": seed}
    if (run, seed) == ("default", 0):
        if not (cost := study / "cost.json").exists():
            write_json(cost, snakemake(study, [], sheets, cores))
        return named | scored(source, study / "results/masks") | read_json(cost)
    if run in LABELLINGS:
        study = out / f"{source.name}-{run}"
        sheets = with_changed_labels(source, study, *LABELLINGS[run])
    return named | scored(source, variant_masks(study, sheets, {"seed": [seed]} | ABLATIONS.get(run, {}), cores))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=lambda text: Path(text).resolve(), help="a set, or a folder of them")
    parser.add_argument("--out", type=lambda text: Path(text).resolve(), default="results/benchmark")
    parser.add_argument("--runs", nargs="+", choices=("default", *ABLATIONS, *LABELLINGS), default=["default"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    sources = [
        sheet.parent for pattern in ("samples.tsv", "*/samples.tsv") for sheet in sorted(options.sets.glob(pattern))
    ]
    if not sources:
        parser.error(f"no samples.tsv in {options.sets} or its folders")
    table = [
        benchmark(source, run, seed, options.out, options.cores)
        for source in sources
        for run in options.runs
        for seed in options.seeds
    ]
    publish(table, options.out / "accuracy.tsv")
