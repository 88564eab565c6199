"""The report of one training run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml
from matplotlib.figure import Figure

from milcam.io.files import Record
from milcam.io.images import read_image, read_mask
from milcam.io.packs import Site
from milcam.masks.cuts import cut_attention
from milcam.report.page import new_figure, write_page
from milcam.report.pictures import Strip, View
from milcam.scoring.evaluation import Results
from milcam.settings.config import Settings
from milcam.study.manifest import PREVIEW_IMAGES, Sample, Study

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
        headline=next((row for row in evaluation["scores"] if row["stage"].startswith("crf")), None),
        check=next((row for row in evaluation["bags"] if (row["stage"], row["split"]) == ("crf", "check")), None),
        splits=Counter(sample.split for sample in study.samples),
        site=site,
        strips=[_strip(sample, results, site, config) for sample in _shown(study, evaluation)],
        curves=[_curve(CURVE_TITLES[stage], log["curve"], stage == "milcam") for stage, log in trainings.items()],
        costs=costs,
        config=config,
        trained=trainings["unet"],
        config_text=yaml.safe_dump(config.plain(), allow_unicode=True, default_flow_style=None),
    )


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
    pictures["CRF: the result"] = view.mask(delivered)
    if truth is not None:
        pictures["Against the tracing"] = view.errors(delivered, truth)
    return Strip(f"{sample.image} ({sample.split})", pictures)


def _curve(title: str, curve: Sequence[Record], by_epoch: bool) -> Figure:
    figure, (panel,) = new_figure()
    panel.plot([point["step"] for point in curve], [point["loss"] for point in curve], marker=".")
    panel.set(title=title, xlabel="epoch" if by_epoch else "step", ylabel="loss", ylim=(0, None))
    panel.locator_params(axis="x", integer=True)
    return figure
