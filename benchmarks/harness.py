"""What the benchmarks share: timed runs of the real workflow, and their tables."""

import os
import subprocess
import sys
import time
from pathlib import Path

from milcam.io.files import Record, write_table
from milcam.report.page import cell_text

ROOT = Path(__file__).resolve().parent.parent


def measured(command: list[str], log: Path) -> Record:
    """Wall time, the processor time of all its processes, and the peak memory of the largest process."""
    log.parent.mkdir(parents=True, exist_ok=True)
    start = time.perf_counter()
    with log.open("a") as stream:
        process = subprocess.Popen(command, stdout=stream, stderr=stream)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"A run failed. See {log}.")
    times = {"seconds": time.perf_counter() - start, "cpu_seconds": usage.ru_utime + usage.ru_stime}
    return times | {"peak_mb": round(usage.ru_maxrss / 1024)}


def snakemake(study: Path, arguments: list[str], config: list[str], cores: int) -> Record:
    places = ["--snakefile", str(ROOT / "Snakefile"), "--directory", str(study), "--cores", str(cores)]
    command = [sys.executable, "-m", "snakemake", *arguments, *places, "--config", *config]
    return measured(command, study / "snakemake.log")


def publish(rows: list[Record], path: Path) -> None:
    write_table(path, rows)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    for cells in [columns, ["---"] * len(columns), *([cell_text(row.get(name)) for name in columns] for row in rows)]:
        print(f"| {' | '.join(cells)} |")
