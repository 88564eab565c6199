"""The `predict` target."""

from typing import Annotated, Literal

from pydantic import Field

from milcam.settings.section import Count, EachOnce, Positive, Section, key


class Measuring(Section):
    """What an image's traits depend on."""

    mm_per_px: Positive | None = key(None, "a pixel's width, for images whose row gives none")
    mm_per_px_y: Positive | None = key(None, "a pixel's height, if that differs")
    window_pitch_mm: Positive | None = key(None, "the distance between windows along the tube, for depth")
    tube_angle: Annotated[float, Field(ge=0, le=90)] = key(0.0, "degrees from the vertical: 0 is an upright tube")
    surface_window: int = key(1, "the window that starts at the surface")
    diameter_classes_px: tuple[Positive, ...] = key((4.0, 8.0, 16.0), "the classes' upper edges, in pixels")
    diameter_classes_mm: tuple[Positive, ...] = key((0.25, 0.5, 1.0, 2.0), "the same in millimetres")


class Predict(Measuring):
    exports: Annotated[tuple[Literal["rhizovision", "rootpainter", "rsml"], ...], EachOnce] = key(
        (), "other tools' formats to write"
    )
    review_images: Count = key(30, "the length of the review list")
