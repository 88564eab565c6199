"""How well `turnover` follows roots. Every figure comes from a real run of the workflow.

python benchmarks/turnover.py drawn SHEET --model FOLDER   known histories, over the soil of a set with masks
python benchmarks/turnover.py season SHEET --model FOLDER  a time series with traced masks
python benchmarks/turnover.py traced SHEET                 a series with masks/ and tracings.tsv beside its sheet
python benchmarks/turnover.py scaling SHEET                time and memory, on copies of a series with masks
"""

import argparse
import os
import shutil
import tempfile
from collections import defaultdict
from datetime import date, timedelta
from itertools import combinations, pairwise
from pathlib import Path

import cv2
import numpy as np
from harness import publish, snakemake

import milcam
from milcam.io.files import Record, read_table, write_table
from milcam.io.images import encode_png, read_mask, rescale
from milcam.io.model import read_description
from milcam.predict.groups import grouped
from milcam.study.samples import read_samples
from milcam.turnover import simulation
from milcam.turnover.alignment import matched_pairs
from milcam.turnover.series import into_series
from milcam.turnover.texture import fitted, moved, texture, working_scale

VISITS, ROOTS, PLAY = 7, 7, 30
KINDS = {"changing": 24, "tangled": 12, "still": 6}  # windows of each


def cost(study: Path, target: str, sheet: Path, source: str, cores: int) -> Record:
    before = os.times()
    peak = snakemake(study, [target], [f"images={sheet.resolve()}", source, "device=cpu"], cores)["peak_mb"]
    return {"CPU seconds": sum(os.times()[2:4]) - sum(before[2:4]), "peak MB": peak}


def tables_of(study: Path) -> dict[str, list[Record]]:
    return {table.stem: read_table(table) for table in (study / "results/turnover").glob("*.tsv")}


def run(study: Path, sheet: Path, source: str, cores: int) -> dict[str, list[Record]]:
    cost(study, "turnover", sheet, source, cores)
    return tables_of(study)


def total(rows: list[Record], *columns: str) -> float:
    return sum(float(row[column]) for row in rows for column in columns)


def soils(sheet: Path, count: int):
    """The images with the least root, which is covered with soil from their mirror image."""
    samples = [sample for sample in read_samples(sheet, ("image",)) if sample.mask]
    masks = {sample: read_mask(sample.mask, milcam.read_image(sample.path).shape) for sample in samples}
    for sample in sorted(samples, key=lambda sample: masks[sample].mean())[:count]:
        image, roots = milcam.read_image(sample.path), masks[sample].astype(np.float32)
        hole = cv2.GaussianBlur(cv2.dilate(roots, np.ones((41, 41))), (0, 0), 5)[..., None]
        mirror = min((np.s_[::-1], np.s_[:, ::-1], np.s_[::-1, ::-1]), key=lambda way: (hole * hole[way]).sum())
        yield (image * (1 - hole) + image[mirror] * hole).astype(np.uint8)


def drawn(sheet: Path, model: Path, study: Path, cores: int, seed: int) -> list[Record]:
    """Each window misses one visit, and one of its roots is hidden once."""
    site, pictures = read_description(model)["site"], list(soils(sheet, max(KINDS.values())))
    rng, windows, rows = np.random.default_rng(seed), {}, []
    for kind, number in ((kind, number) for kind, count in KINDS.items() for number in range(count)):
        soil, times = pictures[number % len(pictures)], [time for time in range(VISITS) if time != 2 + number % 3]
        roots = simulation.random_roots(rng, soil.shape, ROOTS, VISITS, 0.85 * site["root_width"], kind == "tangled")
        for root in roots if kind == "still" else []:
            root.reached[:] = len(root.path)
        simulation.hide_one(roots, times)
        shots = simulation.photographed(rng, soil, roots, times, PLAY)
        windows[kind, str(number)] = roots, shots
        for shot in shots:
            name = f"{kind}_{number}_{shot.time}"
            for path, pixels in ((study / f"images/{name}.jpg", shot.image), (study / f"masks/{name}.png", shot.mask)):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(encode_png(pixels) if pixels.ndim == 2 else cv2.imencode(".jpg", pixels[..., ::-1])[1])
            day = date(2024, 5, 1) + timedelta(weeks=2 * shot.time)
            rows.append({"image": f"images/{name}.jpg", "tube": kind, "window": number, "date": day})
    write_table(study / "series.tsv", rows)
    results = []
    for source in ("masks=masks", f"model={model.resolve()}"):
        tables = run(study, study / "series.tsv", source, cores)
        sightings = grouped(tables["sightings"], ["tube", "window"])
        for kind in KINDS:
            own = {place: window for place, window in windows.items() if place[0] == kind}
            truth = [simulation.true_changes(roots, *pair) for roots, shots in own.values() for pair in pairwise(shots)]
            found = [row for row in tables["changes"] if row["tube"] == kind]
            row = {"from": source.partition("=")[0], "series": kind, "intervals": f"{len(found)} of {len(truth)}"}
            row["standing"] = total(found, "standing_px") / total(truth, "standing_px")
            if kind == "still":
                row["change over standing"] = total(found, "produced_px", "lost_px") / total(truth, "standing_px")
            else:
                row |= {name: total(found, f"{name}_px") / total(truth, f"{name}_px") for name in ("produced", "lost")}
            dated = [
                verdict
                for place, (roots, shots) in own.items()
                for verdict in simulation.rightly_dated(roots, shots, _histories(sightings.get(place, []), shots))
            ]
            count = sum(root["tube"] == kind for root in tables["roots"])
            results.append(row | {"roots": len(dated), "rightly dated": float(np.mean(dated)), "roots found": count})
    return results


def _histories(sightings: list[Record], shots: list[simulation.Shot]) -> list[Record]:
    visits = {str(shot.time): number for number, shot in enumerate(shots)}
    return [
        {
            "sightings": [
                {"visit": visits[Path(row["image"]).stem.rpartition("_")[2]]}
                | {column: float(row[column]) for column in ("x", "y", "length_px")}
                for row in own
            ]
        }
        for own in grouped(sightings, ["root"]).values()
    ]


def season(sheet: Path, model: Path, study: Path, cores: int) -> list[Record]:
    costs = [cost(study, target, sheet, f"model={model.resolve()}", cores) for target in ("predict", "turnover")]
    windows = into_series(read_samples(sheet, ("image",)))
    visits = max(map(len, windows))
    lengths, whole, overlaps = (defaultdict(lambda: np.zeros(3)) for _ in range(3))
    for sample, count in ((sample, len(series)) for series in windows for sample in series):
        truth = read_mask(sample.mask, milcam.read_image(sample.path).shape)
        made = [
            read_mask(study / f"results/{to}/masks/{sample.name}.png", truth.shape) for to in ("predict", "turnover")
        ]
        own = np.array([milcam.measure(mask)["length_px"] for mask in (*made, truth)])
        lengths[sample.detail("date")] += own
        whole[sample.detail("date")] += own * (count == visits)
        for way, mask in enumerate(made):
            for split in (sample.split, "all"):
                overlaps[split, way] += (mask & truth).sum(), mask.sum(), truth.sum()
    columns, course = ("without time", "with time", "traced"), np.array([whole[day] for day in sorted(whole)])
    figures = {f"length over traced, {day}": own[:2] / own[2] for day, own in sorted(lengths.items())}
    figures["fall from the peak, in windows seen at every visit"] = 1 - course[-1] / course.max(axis=0)
    for split in ("test", "all"):
        figures[f"F1, {split}"] = [2 * own[0] / own[1:].sum() for own in (overlaps[split, 0], overlaps[split, 1])]
    figures["CPU seconds of predict, and of turnover after it"] = [own["CPU seconds"] for own in costs]
    rows = [{"figure": name} | dict(zip(columns, map(float, own), strict=False)) for name, own in figures.items()]
    tables = tables_of(study)
    by_hand = run(study / "traced", sheet, f"masks={windows[0][0].mask.parent.resolve()}", cores)
    rows += [
        {"figure": column, "with time": total(tables["changes"], column), "traced": total(by_hand["changes"], column)}
        for column in ("produced_px", "lost_px")
    ]
    return rows + [{"figure": name, "with time": share} for name, share in _alignment(windows, tables).items()]


def _alignment(windows: list, tables: dict[str, list[Record]]) -> Record:
    """The common frame closes every loop by its making, so loops are those of pairs that were matched one by one."""
    aligned = {row["image"]: row["aligned"] == "True" for row in tables["alignment"]}
    pairs = [aligned[one.image] and aligned[other.image] for own in windows for one, other in combinations(own, 2)]
    direct, misses = 0, []
    for series in windows:
        images = [milcam.read_image(sample.path) for sample in series]
        scale = working_scale([image.shape for image in images])
        previews = [rescale(image, scale) for image in images]
        matches = matched_pairs([texture(own, np.ones(own.shape[:2], bool)) for own in previews])
        onto = {pair: fitted(match.second, match.first) for pair, match in matches.items()}
        centre, direct = np.array([previews[0].shape[1::-1]]) / 2, direct + len(matches)
        for a, b, c in (
            loop for loop in combinations(range(len(series)), 3) if set(combinations(loop, 2)) <= set(onto)
        ):
            misses.append(np.linalg.norm(moved(centre, onto[a, b] @ onto[b, c]) - moved(centre, onto[a, c])) / scale)
    return {
        "pairs in the common frame": float(np.mean(pairs)),
        "pairs matched directly": direct / len(pairs),
        "their loops within 5 px": float(np.mean(np.array(misses) <= 5)),
        "their loops within 10 px": float(np.mean(np.array(misses) <= 10)),
        "their median loop, px": float(np.median(misses)),
    }


def traced(sheet: Path, study: Path, cores: int) -> list[Record]:
    """The tracer's own root numbers give the truth."""
    tables = run(study, sheet, f"masks={(sheet.parent / 'masks').resolve()}", cores)
    lengths = defaultdict(lambda: defaultdict(float))
    for row in (row for row in read_table(sheet.with_name("tracings.tsv")) if row["status"] == "LIVING"):
        lengths[row["root"]][row["image"]] += float(row["length_px"])
    rows = []
    for change in tables["changes"]:
        growth = np.array([own[change["image"]] - own[change["earlier_image"]] for own in lengths.values()])
        growth *= float(change["mm_per_px"])
        truth = {"traced produced_mm": growth.clip(0).sum(), "traced lost_mm": -growth.clip(max=0).sum()}
        rows.append({column: float(change[column]) for column in ("produced_mm", "lost_mm")} | truth)
    dated = [{"until": change["date"]} | row for change, row in zip(tables["changes"], rows, strict=True)]
    counts = {"roots": len(tables["roots"]), "traced roots": len(lengths)}
    return [*dated, {"until": "the end"} | {column: total(rows, column) for column in rows[0]} | counts]


def scaling(sheet: Path, study: Path, cores: int) -> list[Record]:
    """Copies of a series as further tubes, and then one more visit to one window."""
    samples, rows, results = read_samples(sheet, ("image",)), [], []
    for folder in ("images", "masks"):
        (study / folder).mkdir(parents=True)
    for copy in range(4):
        for sample in samples:
            for folder, path in (("masks", sample.mask), ("images", sample.path)):
                (link := study / folder / f"{copy}_{path.name}").symlink_to(path.resolve())
            rows.append(dict(sample.details) | {"image": f"images/{link.name}", "experiment": copy})
    for title, count, is_fresh in (
        ("once", len(samples), True),
        ("four times", -1, True),
        ("a new visit", None, False),
    ):
        if is_fresh:
            shutil.rmtree(study / "results", ignore_errors=True)
        write_table(study / "series.tsv", rows[:count])
        results.append(
            {"series": title, "images": len(rows[:count])}
            | cost(study, "turnover", study / "series.tsv", "masks=masks", cores)
        )
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=("drawn", "season", "traced", "scaling"))
    parser.add_argument("sheet", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--study", type=Path, help="where to work; a temporary folder by default")
    parser.add_argument("--out", type=Path, default="results/benchmark")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.kind in ("drawn", "season") and not given.model:
        parser.error(f"{given.kind} needs --model")
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.study or Path(scratch)
        measure = {
            "drawn": lambda: drawn(given.sheet, given.model, folder, given.cores, given.seed),
            "season": lambda: season(given.sheet, given.model, folder, given.cores),
            "scaling": lambda: scaling(given.sheet, folder, given.cores),
            "traced": lambda: traced(given.sheet, folder, given.cores),
        }
        publish(measure[given.kind](), given.out / f"turnover_{given.kind}.tsv")
