"""Training memory on a set and on ten copies of it, and a dry run of 20,000 images."""

import argparse
import tempfile
from pathlib import Path

from harness import publish, snakemake

from milcam.io.files import Record, read_table, write_table

STAGES = ("tiling", "classifier", "pseudo_labels", "unet")
# Memory does not depend on the number of steps.
SHORT = ["classifier={rounds: [10, 10]}", "unet={rounds: [10, 10]}"]


def training_peaks(source: Path, study: Path, copies: int, cores: int) -> dict[str, int]:
    study.mkdir()
    for copy in range(copies):
        (study / str(copy)).symlink_to(source)
    sheets = [name for name in ("samples", "tile_labels") if (source / f"{name}.tsv").exists()]
    for name in sheets:
        rows = read_table(source / f"{name}.tsv")
        copied = (row | {"image": f"{copy}/{row['image']}", "mask": ""} for copy in range(copies) for row in rows)
        write_table(study / f"{name}.tsv", copied)
    config = [*(f"{name}={name}.tsv" for name in sheets), *SHORT]
    return {stage: snakemake(study, [stage], config, cores)["peak_mb"] for stage in STAGES}


def dry_run(study: Path, images: int) -> Record:
    study.mkdir()
    rows = [{"image": f"{n}.jpg", "label": ("root", "soil")[n % 2], "tube": n // 50} for n in range(images)]
    for row in rows:
        (study / str(row["image"])).touch()
    write_table(study / "samples.tsv", rows)
    cost = snakemake(study, ["--dry-run"], ["samples=samples.tsv"], 2)
    total = next(line for line in (study / "snakemake.log").read_text().splitlines() if line.startswith("total"))
    return {"images": images, "jobs": int(total.split()[1]), "seconds": cost["seconds"]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=lambda text: Path(text).resolve())
    parser.add_argument("--out", type=Path, default="results/benchmark")
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        publish([dry_run(Path(scratch, "dry"), 20_000)], options.out / "dry_run.tsv")
        one, ten = (training_peaks(options.set, Path(scratch, str(n)), n, options.cores) for n in (1, 10))
    rows = [
        {"up_to": stage, "mb": one[stage], "mb_at_ten": ten[stage], "ratio": ten[stage] / one[stage]}
        for stage in STAGES
    ]
    publish(rows, options.out / "memory.tsv")
