"""The report of `predict`: what to beware of, length by group, agreement with tracings, and masks to check."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from milcam.io.files import Record
from milcam.io.images import Pixels, read_image
from milcam.predict.agreement import Comparison
from milcam.predict.findings import Warnings
from milcam.predict.groups import text_of
from milcam.predict.results import Results
from milcam.predict.summary import TIME_COLUMNS, first_of, summarise
from milcam.predict.tables import Season
from milcam.report.agreement import write_agreement_figure
from milcam.report.page import write_page
from milcam.report.pictures import Strip, View
from milcam.report.profiles import Profile
from milcam.settings.config import Settings

SHOWN_IMAGES = 5


def write_prediction(
    season: Season,
    summary: Sequence[Record],
    profiles: Mapping[str, Profile],
    comparison: Comparison,
    review: Sequence[Record],
    warnings: Warnings,
    results: Results,
    model: Record,
    config: Settings,
    figures: Path,
    path: Path,
) -> None:
    unit, by_name = season.unit, {image.sample.name: image for image in season.images}

    @cache
    def thumbnail(name: str) -> Pixels:
        overlay = read_image(path.with_name("overlays") / f"{name}.jpg")
        roots, shrink = np.zeros(overlay.shape[:2], bool), len(overlay) / by_name[name].record["shape"][0]
        x, y = (results.tracing(name).points[:, :2] * shrink).astype(int).clip(0, np.subtract(roots.shape[::-1], 1)).T
        roots[y, x] = True
        return View(roots).photo(overlay)

    def strip(captions: Mapping[str, str]) -> Strip:
        return Strip("", {f"{caption}\n{name}": thumbnail(name) for name, caption in captions.items()})

    lengths = {name: image.record["traits"][f"length_{unit}"] for name, image in by_name.items()}
    by_length = sorted(lengths, key=lambda name: -lengths[name])
    spread = [by_length[round(place)] for place in np.linspace(0, len(by_length) - 1, SHOWN_IMAGES)]
    values = {column: sorted({text_of(row, column) for row in season.rows} - {""}) for column in season.columns}
    write_page(
        "prediction.html",
        path,
        season=season,
        unit=unit,
        overall=summarise(season.rows, [])[0],
        values=values,
        empty=sum(not length for length in lengths.values()),
        summary=summary,
        is_dated=bool(first_of(TIME_COLUMNS, config.summary.by)),
        profiles=profiles,
        comparison=comparison,
        agreement_plot=write_agreement_figure(comparison, figures / "agreement"),
        warnings=warnings,
        spread=strip({name: f"{lengths[name]:,.0f} {unit}" for name in spread}),
        review=strip({row["name"]: row["reason"].capitalize() for row in review[: 2 * SHOWN_IMAGES]}),
        model=model,
        config=config,
    )
