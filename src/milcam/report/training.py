"""The report of one training run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml
from matplotlib.figure import Figure

from milcam.io.boxes import Box
from milcam.io.files import Record
from milcam.io.images import read_image, read_mask
from milcam.io.packs import Site
from milcam.masks.cuts import cut_attention
from milcam.predict.overlays import tinted
from milcam.report.page import new_figure, write_page
from milcam.report.pictures import Strip, View
from milcam.report.verdict import judge
from milcam.scoring.chance import chance_warnings
from milcam.scoring.evaluation import Results, pooled, traced
from milcam.settings.config import Settings
from milcam.study.manifest import PREVIEW_IMAGES, Sample, Study

WORST_SHOWN = 4
CURVE_TITLES = {"classifier": "Classifier", "milcam": "MIL-CAM", "unet": "U-Net"}


def run_record(config: Settings, trainings: Mapping[str, Record]) -> Record:
    used = {stage: {key: value for key, value in log.items() if key != "curve"} for stage, log in trainings.items()}
    return {"seed": config.seed, "device": used["unet"]["device"], "stages": used, "config": config.plain()}


def write_report(
    study: Study,
    results: Results,
    evaluation: Record,
    site: Site,
    trainings: Mapping[str, Record],
    costs: Sequence[Record],
    config: Settings,
    path: Path,
) -> None:
    write_page(
        "training.html",
        path,
        evaluation=evaluation,
        at_chance=chance_warnings(evaluation["bags"], config.classifier),
        verdict=(verdict := judge(study, results, evaluation)),
        delivered=next((row["stage"] for row in evaluation["scores"] if row["stage"].startswith("crf")), None),
        worst_masks=_worst_masks(study, results, verdict.masks),
        worst_labels={label: _worst_labels(study, results, evaluation, label) for label in ("root", "soil")},
        splits=Counter(sample.split for sample in study.samples),
        site=site,
        strips=[_strip(sample, results, site, config) for sample in _shown(study, evaluation)],
        curves=[_curve(CURVE_TITLES[stage], log["curve"], stage == "milcam") for stage, log in trainings.items()],
        costs=costs,
        config=config,
        trained=trainings["unet"],
        config_text=yaml.safe_dump(config.plain(), allow_unicode=True, default_flow_style=None),
    )


def _worst_masks(study: Study, results: Results, counts: Sequence[Record]) -> list[Strip]:
    samples, strips = {sample.image: sample for sample in study.samples}, []
    for record in sorted(counts, key=lambda record: -record["misses"] - record["false_alarms"])[:WORST_SHOWN]:
        sample = samples[record["image"]]
        mask, truth = results.mask(sample), traced(sample)[0]
        view = View(mask ^ truth)
        pictures = {f"{sample.name} ({sample.split})": view.photo(read_image(sample.path))}
        strips.append(Strip("", pictures | {f"F1 {pooled([record])['f1']:.2f}": view.errors(mask, truth)}))
    return strips


def _worst_labels(study: Study, results: Results, evaluation: Record, label: str) -> Strip:
    """Unseen bags that the mask contradicts: soil with the most root found, or root with the most root traced."""
    samples = {sample.image: sample for sample in study.samples}
    misses = {
        record["image"]: record["misses"] for record in evaluation["images"] if record["method"].startswith("crf")
    }
    bags = [bag for bag in evaluation["doubtful"] if bag["label"] == label and bag["split"] != "train"]
    pictures = {}
    for bag in sorted(bags, key=lambda bag: (-bag["root_share"], -misses.get(bag["image"], 0)))[: 2 * WORST_SHOWN]:
        sample, box = samples[bag["image"]], Box(*(bag[field] for field in Box._fields)) if "x" in bag else None
        part = box.slices if box else (slice(None), slice(None))
        mask, place = results.mask(sample)[part], f", tile at {box.x}, {box.y}" if box else ""
        pictures[f"{sample.name} ({sample.split}{place})"] = View(mask).photo(
            tinted(read_image(sample.path)[part], mask)
        )
    return Strip("", pictures)


def _shown(study: Study, evaluation: Record) -> list[Sample]:
    """Unseen images from the most traced root to the least, where there are masks to tell."""
    areas = {record["image"]: record["hits"] + record["misses"] for record in evaluation["images"]}
    rooted = [sample for sample in study.scored_samples() if areas.get(sample.image)]
    rooted.sort(key=lambda sample: -areas[sample.image])
    spread = rooted[:: -(-len(rooted) // PREVIEW_IMAGES) or 1]
    return list(dict.fromkeys([*spread, *study.previews()]))[:PREVIEW_IMAGES]


def _strip(sample: Sample, results: Results, site: Site, config: Settings) -> Strip:
    image, delivered = read_image(sample.path), results.mask(sample)
    truth = read_mask(sample.mask, image.shape) if sample.mask else None
    view = View(delivered if truth is None else truth)
    pictures = {"Image": view.photo(image)}
    if config.supervision == "labels":
        attention = results.scores("milcam", sample)
        pictures["Classifier"] = view.heat(results.scores("classifier", sample))
        pictures["MIL-CAM"] = view.heat(attention)
        pictures["Pseudo-label"] = view.mask(cut_attention([attention], config.pseudo_labels, site.root_width)[0])
    pictures["U-Net"] = view.heat(results.scores("unet", sample))
    pictures["The result"] = view.mask(delivered)
    if truth is not None:
        pictures["Against the tracing"] = view.errors(delivered, truth)
    return Strip(f"{sample.image} ({sample.split})", pictures)


def _curve(title: str, curve: Sequence[Record], by_epoch: bool) -> Figure:
    figure, (panel,) = new_figure()
    panel.plot([point["step"] for point in curve], [point["loss"] for point in curve], marker=".")
    panel.set(title=title, xlabel="epoch" if by_epoch else "step", ylabel="loss", ylim=(0, None))
    panel.locator_params(axis="x", integer=True)
    return figure
