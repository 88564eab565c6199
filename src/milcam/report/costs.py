"""Time and memory by rule, from Snakemake's benchmark files."""

from collections.abc import Iterable
from pathlib import Path

from milcam.io.files import Record, read_table


def stage_costs(benchmarks: Iterable[tuple[str, str]]) -> list[Record]:
    """Add up each rule's jobs. `benchmarks` pairs a rule with a file pattern."""
    jobs: dict[str, dict[Path, Record]] = {}
    for rule, pattern in benchmarks:
        for path in sorted(Path().glob(pattern)):
            jobs.setdefault(rule, {})[path] = read_table(path)[0]
    return [
        {
            "rule": rule,
            "jobs": len(measured),
            "seconds": round(sum(float(job["s"]) for job in measured.values())),
            "peak_mb": round(max(_number(job["max_rss"]) for job in measured.values())) or None,
        }
        for rule, measured in jobs.items()
    ]


def _number(cell: str) -> float:
    """A very short job ends before its memory is sampled."""
    return 0.0 if cell in ("NA", "-") else float(cell)
