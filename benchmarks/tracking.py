"""Track every sequence of a sheet, and write its F1, time and memory. The sheet must give true masks."""

import argparse
import json
import os
import shutil
import statistics
import time
from collections.abc import Iterable
from functools import cache
from itertools import cycle, islice
from operator import itemgetter
from pathlib import Path

import numpy as np
from harness import ROOT, publish, snakemake
from numpy.random import default_rng
from scipy.ndimage import distance_transform_edt

from milcam.io.files import Record, read_table, write_table
from milcam.io.images import Mask, Pixels, encode_png, read_image, read_mask
from milcam.settings.tracking import Descriptors
from milcam.study.points import read_points
from milcam.study.sequences import Sequence, read_sequences
from milcam.track.frames import Frames

PAPER = ROOT / "config/paper.yaml"
PARTS = ("default", "model", "points", "twins", "paper", "length")
NARROWED_PAPER = {
    "frames": {"most_pixels": 160_000},
    "features": {"width": 16},
    "object_model": {"trees": 40},
    "rounds": {"most": 4},
}
HELD_OUT = (0.6, 0.8)  # of the frames that show the object
INNER = 0.25  # a simulated point lies at least this share of the object's greatest depth inside it


def tracked(study: Path, sheet: Path, cores: int, *config: str, arguments: tuple[str, ...] = ()) -> dict[str, Record]:
    """Each stage's F1 by sequence. The last row also has the run's cost."""
    before = os.times()
    cost = snakemake(study, ["track", *arguments], [f"sequences={sheet}", *config], cores)
    cpu_seconds = sum(os.times()[2:4]) - sum(before[2:4])
    stages: dict[str, Record] = {}
    for score in read_table(study / "results/track/scores.tsv"):
        stages.setdefault(score["stage"], {})[score["name"]] = float(score["f1"])
    stages = {stage: row | {"mean": statistics.mean(row.values())} for stage, row in stages.items()}
    frames, (unit, cpu_unit) = len(read_table(study / "results/track/areas.tsv")), unit_seconds()
    speed = {"units_a_frame": cost["seconds"] / frames / unit, "cpu_units_a_frame": cpu_seconds / frames / cpu_unit}
    stages["edges"] = stages.get("edges", {}) | speed | {"peak_mb": cost["peak_mb"]}
    return stages


@cache
def unit_seconds() -> tuple[float, float]:
    """A 4096³ product's time by the clock, and on the processors. The second holds on a busy machine too."""
    matrix, times = np.ones((4096, 4096), np.float32), []
    for _ in range(3):
        start, cpu_start = time.perf_counter(), time.process_time()
        matrix @ matrix
        times.append((time.perf_counter() - start, time.process_time() - cpu_start))
    return min(wall for wall, _ in times), min(cpu for _, cpu in times)


def by_the_paper(study: Path, sheet: Path, cores: int) -> dict[str, Record]:
    study.mkdir(parents=True, exist_ok=True)
    (study / "narrowed.json").write_text(json.dumps({"tracking": NARROWED_PAPER, "mixed_precision": True}))
    return tracked(study, sheet, cores, arguments=("--configfile", str(PAPER), str(study / "narrowed.json")))


def written_sequence(folder: Path, pictures: Iterable[Pixels], truth: Iterable[Mask], points: list[Record]) -> Record:
    for kind, frames in {"frames": pictures, "truth": truth}.items():
        (folder / kind).mkdir(parents=True, exist_ok=True)
        for index, frame in enumerate(frames):
            (folder / kind / f"{index}.png").write_bytes(encode_png(frame))
    write_table(folder / "points.tsv", points)
    return {
        "name": folder.name,
        "frames": folder / "frames",
        "truth": folder / "truth",
        "points": folder / "points.tsv",
    }


def windows_as_sequences(samples: Path, windows: list[str], folder: Path) -> Path:
    """Each window's traced visits in order, with one simulated point on a root in each."""
    rows = []
    for window in windows:
        visits = sorted((row for row in read_table(samples) if row["window"] == window), key=itemgetter("date"))
        pictures = [read_image(samples.parent / visit["image"]) for visit in visits]
        truth = [read_mask(samples.parent / visit["mask"], pictures[0].shape) for visit in visits]
        rng, points = default_rng(0), []
        for frame, mask in enumerate(truth):
            if (depth := distance_transform_edt(mask)).any():
                y, x = rng.choice(np.argwhere(depth >= INNER * depth.max()))
                points.append({"frame": frame, "x": x, "y": y})
        rows.append(written_sequence(folder / window, pictures, truth, points))
    write_table(folder / "sequences.tsv", rows)
    return folder / "sequences.tsv"


def with_twins(sequences: list[Sequence], folder: Path) -> Path:
    """Each frame beside its mirror image, whose object is never pointed at and counts as background."""
    rows = []
    for sequence in sequences:
        frames = Frames(sequence.frames)
        pictures = (np.hstack([picture, picture[:, ::-1]]) for picture in frames.pictures())
        truth = (np.hstack([mask, np.zeros_like(mask)]) for mask in Frames(sequence.truth).masks())
        rows.append(written_sequence(folder / sequence.name, pictures, truth, points_of(sequence, frames)))
    write_table(folder / "sequences.tsv", rows)
    return folder / "sequences.tsv"


def points_of(sequence: Sequence, frames: Frames) -> list[Record]:
    points = read_points(sequence.points, frames.count, frames.height, frames.width)
    return [{"frame": point.frame, "x": point.column, "y": point.row} for point in points]


def with_worse_points(sequences: list[Sequence], folder: Path, missing: float, off: float) -> Path:
    rng, rows = default_rng(0), []
    for sequence in sequences:
        points, truth = points_of(sequence, Frames(sequence.frames)), list(Frames(sequence.truth).masks())
        rng.shuffle(points)
        for point in points[: round(off * len(points))]:
            point["y"], point["x"] = rng.choice(list(zip(*(~truth[point["frame"]]).nonzero(), strict=True)))
        write_table(own := folder / f"{sequence.name}.tsv", points[round(missing * len(points)) :])
        rows.append({"name": sequence.name, "frames": sequence.frames, "points": own, "truth": sequence.truth})
    write_table(folder / "sequences.tsv", rows)
    return folder / "sequences.tsv"


def lengthened(sequence: Sequence, folder: Path, length: int) -> Path:
    """The sequence played forward and back until it has `length` frames."""
    frames = Frames(sequence.frames)
    pictures, points = [encode_png(each) for each in frames.pictures()], points_of(sequence, frames)
    order = list(islice(cycle([*range(frames.count), *reversed(range(frames.count))]), length))
    (folder / "frames").mkdir(parents=True, exist_ok=True)
    for index, original in enumerate(order):
        (folder / f"frames/{index}.png").write_bytes(pictures[original])
    moved = (
        point | {"frame": index}
        for index, original in enumerate(order)
        for point in points
        if point["frame"] == original
    )
    write_table(folder / "points.tsv", moved)
    write_table(folder / "sequences.tsv", [{"name": "long", "frames": "frames", "points": "points.tsv"}])
    return folder / "sequences.tsv"


def trained_f1(sequence: Sequence, delivered: Path, study: Path, on_truth: bool, cores: int, steps: int) -> float:
    """Train on the tracked or the true masks, and score on a block of frames left out."""
    truth = list(Frames(sequence.truth).masks())
    shown = [index for index, mask in enumerate(truth) if mask.any()]
    first, last = (shown[int(share * len(shown))] for share in HELD_OUT)
    (study / "truth").mkdir(parents=True, exist_ok=True)
    rows = []
    for row in read_table(delivered / "samples.tsv"):
        index = int(row["frame"])
        (true := study / f"truth/{index}.png").write_bytes(encode_png(truth[index]))
        is_test = first <= index < last
        mask = true if on_truth or is_test else delivered / row["mask"]
        rows.append(row | {"image": delivered / row["image"], "mask": mask, "split": "test" if is_test else "train"})
    write_table(study / "samples.tsv", rows)
    config = ["samples=samples.tsv", "supervision=masks", "check_share=0", f"unet={{mask_length: {steps}}}"]
    snakemake(study, ["evaluation"], config, cores)
    scores = read_table(study / "results/tables/scores.tsv")
    return next(float(row["f1"]) for row in scores if (row["stage"], row["split"]) == ("crf", "test"))


def benchmark(options: argparse.Namespace) -> dict[str, Record]:
    sequences, out, cores, rows = list(read_sequences(options.sheet).values()), options.out, options.cores, {}

    def add(title: str, stages: dict[str, Record]) -> None:
        rows.update({f"{title}, {stage}": row for stage, row in stages.items()})

    if "default" in options.parts:
        shutil.rmtree(out / "default", ignore_errors=True)
        add("default", tracked(out / "default", options.sheet, cores))
    for on_truth in (False, True) if "model" in options.parts else ():
        tracked(out / "default", options.sheet, cores)
        f1 = {
            each.name: trained_f1(
                each,
                out / "default/results/track" / each.name,
                out / f"{each.name}-{on_truth}",
                on_truth,
                cores,
                options.steps,
            )
            for each in sequences
        }
        rows[f"trained on {'true' if on_truth else 'tracked'} masks"] = f1 | {"mean": statistics.mean(f1.values())}
    for title, shares in {"40 % missing": (0.4, 0), "10 % off": (0, 0.1)}.items() if "points" in options.parts else ():
        add(f"points {title}", tracked(out / "default", with_worse_points(sequences, out / "points", *shares), cores))
    if "twins" in options.parts:
        add("twins", tracked(out / "twins", with_twins(sequences, out / "twins"), cores))
    if "paper" in options.parts:
        add("paper", by_the_paper(out / "paper", options.sheet, cores))
    for length in options.lengths if "length" in options.parts else ():
        sheet = lengthened(sequences[-1], out / f"frames-{length}", length)
        add(
            f"{length} frames",
            tracked(sheet.parent, sheet, cores, f"tracking={{features: {{patches: {options.patches}}}}}"),
        )
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=lambda text: Path(text).resolve())
    parser.add_argument("--out", type=lambda text: Path(text).resolve(), default="results/benchmark/tracking")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["default"])
    parser.add_argument("--windows", nargs="+", help="the sheet is a samples sheet, and these windows are followed")
    parser.add_argument("--lengths", nargs="+", type=int, default=[250, 1000], help="frames, in the length part")
    parser.add_argument("--patches", type=int, default=Descriptors().patches, help="a frame, in the length part")
    parser.add_argument("--steps", type=int, default=500, help="of each training in the model part")
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    if options.windows:
        options.sheet = windows_as_sequences(options.sheet, options.windows, options.out / "windows")
    publish([{"run": title} | row for title, row in benchmark(options).items()], options.out / "tracking.tsv")
