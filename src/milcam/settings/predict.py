"""The `predict` target, and the groups of its summary."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from milcam.settings.section import Count, EachOnce, Positive, Section, key

Column = Annotated[str, AfterValidator(lambda name: re.sub(r"[\s-]+", "_", name.strip().lower()))]


class Measuring(Section):
    """What an image's traits depend on."""

    mm_per_px: Positive | None = key(None, "a pixel's width, for images whose row gives none")
    mm_per_px_y: Positive | None = key(None, "a pixel's height, if that differs")
    diameter_classes_px: tuple[Positive, ...] = key((4.0, 8.0, 16.0), "the classes' upper edges, in pixels")
    diameter_classes_mm: tuple[Positive, ...] = key((0.25, 0.5, 1.0, 2.0), "the same in millimetres")


class Predict(Measuring):
    window_pitch_mm: Positive | None = key(None, "the distance between windows along the tube, for depth")
    tube_angle: Annotated[float, Field(ge=0, le=90)] = key(
        0.0, "degrees from the vertical, not from the ground: 0 is an upright tube"
    )
    surface_window: int | None = key(
        None, "the window that starts at the surface; `null` is 0 in an experiment that has a window 0, or else 1"
    )
    exports: Annotated[tuple[Literal["rhizovision", "rootpainter", "rsml"], ...], EachOnce] = key(
        (), "other tools' formats to write"
    )
    review_images: Count | None = key(None, "the length of the review list; `null` is a tenth of the images, or 10")


class Summary(Section):
    by: Annotated[tuple[Column, ...], EachOnce] = key(
        (), "the columns to group by: any of the sheet's, and `depth_class`, `campaign` and `season`"
    )
    depth_classes_cm: tuple[Positive, ...] = key(
        (), "the classes' lower limits; with none, up to 10 of equal thickness"
    )
