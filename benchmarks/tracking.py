"""Track every sequence of a sheet, and write its F1, time and memory. The sheet must give true masks."""

import argparse
import json
import shutil
import statistics
from itertools import cycle, islice
from pathlib import Path

from harness import ROOT, publish, snakemake
from numpy.random import default_rng

from milcam.io.files import Record, read_table, write_table
from milcam.io.images import encode_png, rescale
from milcam.study.points import read_points
from milcam.study.sequences import Sequence, read_sequences
from milcam.track.frames import Frames

NARROWED_PAPER = {
    "frames": {"most_pixels": 160_000},
    "features": {"width": 16, "epochs": 5, "learning_rate": 0.001},
    "object_model": {"trees": 100},
    "rounds": {"most": 5},
}
HELD_OUT = (0.6, 0.8)  # of the frames that show the object


def tracked(study: Path, sheet: Path, cores: int, *config: str, arguments: tuple[str, ...] = ()) -> dict[str, Record]:
    """Each stage's F1 by sequence. The last row also has the run's cost."""
    cost = snakemake(study, ["track", *arguments], [f"sequences={sheet}", *config], cores)
    stages: dict[str, Record] = {}
    for score in read_table(study / "results/track/scores.tsv"):
        stages.setdefault(score["stage"], {})[score["name"]] = float(score["f1"])
    stages = {stage: row | {"mean": statistics.mean(row.values())} for stage, row in stages.items()}
    frames = len(read_table(study / "results/track/areas.tsv"))
    stages["edges"] = stages.get("edges", {}) | {"s_a_frame": cost["seconds"] / frames, "peak_mb": cost["peak_mb"]}
    return stages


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
    """The sequence played forward and back, 512 pixels wide, until it has `length` frames."""
    frames = Frames(sequence.frames)
    scale = 512 / frames.width
    pictures, points = [encode_png(rescale(each, scale)) for each in frames.pictures()], points_of(sequence, frames)
    order = list(islice(cycle([*range(frames.count), *reversed(range(frames.count))]), length))
    (folder / "frames").mkdir(parents=True, exist_ok=True)
    for index, original in enumerate(order):
        (folder / f"frames/{index}.png").write_bytes(pictures[original])
    moved = (
        {"frame": index, "x": int(point["x"] * scale), "y": int(point["y"] * scale)}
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
    if "default" in options.parts:
        shutil.rmtree(out / "default", ignore_errors=True)
        rows |= {f"default, {stage}": row for stage, row in tracked(out / "default", options.sheet, cores).items()}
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
        row = tracked(out / "default", with_worse_points(sequences, out / "points", *shares), cores)["edges"]
        rows[f"points {title}"] = {key: value for key, value in row.items() if key not in ("s_a_frame", "peak_mb")}
    if "paper" in options.parts:
        recipe, changes = ("--configfile", str(ROOT / "config/paper.yaml")), f"tracking={json.dumps(NARROWED_PAPER)}"
        stages = tracked(out / "paper", options.sheet, cores, changes, "mixed_precision=true", arguments=recipe)
        rows |= {f"paper, {stage}": row for stage, row in stages.items()}
    for length in (250, 1000) if "length" in options.parts else ():
        sheet = lengthened(sequences[-1], out / f"frames-{length}", length)
        rows[f"{length} frames"] = tracked(sheet.parent, sheet, cores)["edges"]
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=lambda text: Path(text).resolve())
    parser.add_argument("--out", type=lambda text: Path(text).resolve(), default="results/benchmark/tracking")
    parser.add_argument(
        "--parts", nargs="+", choices=("default", "model", "points", "paper", "length"), default=["default"]
    )
    parser.add_argument("--steps", type=int, default=500, help="of each training in the model part")
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    publish([{"run": title} | row for title, row in benchmark(options).items()], options.out / "tracking.tsv")
