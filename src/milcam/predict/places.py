"""What is known of an image before it is opened: its scale, its depth and its groups."""

import math
from collections.abc import Sequence

from milcam.io.files import Record
from milcam.predict.groups import require_columns, with_classes
from milcam.settings.predict import Measuring, Predict, Summary
from milcam.study.manifest import Sample

LABELS = {True: "root", False: "soil"}


def pixel_size(sample: Sample, settings: Measuring) -> tuple[float, float] | None:
    """Width and height in millimetres: the sheet's, or else the config's. Never the file's DPI tag."""
    if width := sample.detail("mm_per_px"):
        return float(width), float(sample.detail("mm_per_px_y") or width)
    return (settings.mm_per_px, settings.mm_per_px_y or settings.mm_per_px) if settings.mm_per_px else None


def depths_cm(samples: Sequence[Sample], settings: Predict) -> list[float | None]:
    """Of each window's centre. An experiment that has a window 0 counts from there."""
    from_zero = {sample.detail("experiment").casefold() for sample in samples if sample.detail("window") == "0"}

    def depth(sample: Sample) -> float | None:
        if sample.detail("depth_cm"):
            return float(sample.detail("depth_cm"))
        if not (settings.window_pitch_mm and sample.detail("window").isdecimal()):
            return None
        first = int(sample.detail("experiment").casefold() not in from_zero)
        passed = int(sample.detail("window")) - (first if settings.surface_window is None else settings.surface_window)
        return round((passed + 0.5) * settings.window_pitch_mm * math.cos(math.radians(settings.tube_angle)) / 10, 3)

    return list(map(depth, samples))


def described(samples: Sequence[Sample], settings: Predict, summary: Summary) -> list[Record]:
    """One row an image, with all the columns that it can be grouped by. A `summary.by` that none has is refused."""
    spellings = {name.casefold(): name for name in sorted(sample.detail("experiment") for sample in samples)}
    rows = with_classes(
        [
            {"image": sample.image}
            | dict(sample.details)
            | ({"experiment": spellings[name.casefold()]} if (name := sample.detail("experiment")) else {})
            | {"depth_cm": depth}
            | ({"split": sample.split} if sample.split else {})
            | ({} if sample.is_root is None else {"label": LABELS[sample.is_root]})
            | ({"corrected": "yes"} if sample.correction else {})
            for sample, depth in zip(samples, depths_cm(samples, settings), strict=True)
        ],
        summary.depth_classes_cm,
    )
    require_columns(rows, summary.by)
    return rows
