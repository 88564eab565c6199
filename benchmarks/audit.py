"""How often an audit's interval holds the true total, and how wide it is. A simulated user reads the true masks.

It takes the masks of studies that benchmarks/accuracy.py trained, for all images that have a true one.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from harness import publish
from scipy.stats import t

import milcam
from milcam.audit.folder import Folder
from milcam.audit.sample import AuditSample
from milcam.audit.totals import audited_totals, read_answers
from milcam.audit.units import Unit
from milcam.io.boxes import Box
from milcam.io.files import Record, read_table
from milcam.io.images import image_shape, read_mask


def lengths(source: Path, masks: Path) -> list[tuple[float, float, str]]:
    """The model's, the true one, and the image's crop or else its date."""

    def length(path: Path) -> float:
        return milcam.measure(read_mask(path, image_shape(path)))["length_px"]

    return [
        (length(masks / f"{Path(row['image']).stem}.png"), length(source / row["mask"]), row.get("crop") or row["date"])
        for row in read_table(source / "samples_with_train_masks.tsv")
        if row["mask"]
    ]


def audits(season: list[tuple[float, float, str]], is_grouped: bool, size: int, count: int) -> Record:
    units = [
        Unit(str(number), str(number), "", 0, None, Box(0, 0, 1, 1), found, None, (group,) * is_grouped)
        for number, (found, _, group) in enumerate(season)
    ]
    true = {unit.image: length for unit, (_, length, _) in zip(units, season, strict=True)}
    totals = {
        group: sum(true[unit.image] for unit in units if unit.group == group) for group in {u.group for u in units}
    }
    held, widths = {group: [] for group in totals}, []
    for seed in range(count):
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Folder(Path(scratch))).ask_for(size)
            sample = AuditSample(folder, units, seed)
            for group, row in audited_totals(sample, read_answers(sample, "length_px", true)).items():
                if (low := row["audited_length_px_low"]) is not None:
                    held[group].append(low - 1e-6 <= totals[group] <= row["audited_length_px_high"] + 1e-6)
                    widths.append(row["audited_length_px_high"] - low)
    # Student's interval from a simple random sample of as many tracings, without replacement.
    alone = (
        2 * t.ppf(0.975, size - 1) * len(true) * np.std(list(true.values()), ddof=1) * (1 / size - 1 / len(true)) ** 0.5
    )
    shares = [float(np.mean(own)) for own in held.values() if own]
    row = {
        "images": len(units),
        "groups": len(shares),
        "held": float(np.mean(shares)),
        "held_in_worst_group": min(shares),
    }
    if is_grouped:
        return row
    return row | {
        "half_width": float(np.mean(widths) / 2 / totals[()]),
        "against_tracing_alone": float(np.mean(widths) / alone),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--trained", type=Path, default="results/benchmark", help="accuracy.py's --out")
    parser.add_argument("--size", type=int, default=60)
    parser.add_argument("--audits", type=int, default=1000)
    options = parser.parse_args()
    rows = []
    for source in options.sets:
        season = lengths(source, options.trained / source.name / "results/masks")
        # Sixty images are much of a small set, so it is also repeated, to stand for a large season.
        for copies, is_grouped in ((1, False), (1, True), (10, False)):
            rows.append({"set": source.name} | audits(season * copies, is_grouped, options.size, options.audits))
    publish(rows, options.trained / "audit.tsv")
