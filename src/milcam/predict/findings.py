"""What a user must know before they trust a season's figures, the gravest first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from milcam.io.files import Record
from milcam.predict.agreement import TRAINING, Comparison
from milcam.predict.familiarity import familiar_distance
from milcam.predict.groups import grouped, text_of
from milcam.predict.tables import Measured, Season
from milcam.study.manifest import Sample

WORRYING_SHARE = 0.2  # of the images, or of one campaign's
FLOODED_SHARE = 0.5  # of a mask
NOTABLE_BIAS_PERCENT = 10
FEWEST_LABELS, MOST_NAMED = 10, 3


class Warnings(NamedTuple):
    model: list[str]  # each is a reason not to publish the lengths as they are
    input: list[str]


def find_warnings(
    season: Season, looks: list[list[float]], comparison: Comparison, unusable: Sequence[Sample], by: Sequence[str]
) -> Warnings:
    return Warnings(
        list(_about_the_model(season, familiar_distance(looks), comparison.agreement)),
        list(_about_the_input(season, unusable, comparison.unmatched, by)),
    )


def _about_the_model(season: Season, familiar: float, agreement: Sequence[Record]) -> Iterator[str]:
    images = season.images
    strange = [image for image in images if image.record["unfamiliarity"] > familiar]
    dated = [Counter(text_of(image.details, "campaign") for image in own) for own in (strange, images)]
    days = sorted(day for day, count in dated[0].items() if count > max(2, dated[1][day] / 2))
    remedy = "Label some of them and train again, before you use their lengths."
    if len(strange) >= WORRYING_SHARE * len(images):
        yield f"{len(strange)} of {len(images)} images are unlike the training images in colour or grain. {remedy}"
    elif days:
        yield f"Most images of {_some([day or 'no date' for day in days])} are unlike the training images. {remedy}"
    if flooded := [image.sample.image for image in images if _root_share(image) > FLOODED_SHARE]:
        yield f"Over half of the mask is root in {_count(flooded, 'image')}, which is seldom true: {_some(flooded)}."
    for is_root, label, fault in ((True, "root", "an empty mask"), (False, "soil", "roots in their mask")):
        own = [image for image in images if image.sample.is_root is is_root]
        wrong = sum(bool(_root_share(image)) != is_root for image in own)
        if len(own) >= FEWEST_LABELS and wrong > len(own) / 3:
            yield f"{wrong} of the {len(own)} images labelled {label} have {fault}. Look at review.tsv."
    if not any(map(_root_share, images)):
        yield "No root was found in any image. If they hold roots, label some of them and train again."
    if agreement and abs(bias := agreement[0]["total_bias_percent"] or 0) >= NOTABLE_BIAS_PERCENT:
        which = f"{agreement[0]['images']} {agreement[0]['set']} images".replace(" unknown", "")
        yield (
            f"On {which}, the total length is {abs(bias):.0f} % {'over' if bias > 0 else 'under'} the traced one. "
            "`milcam audit` corrects totals for that."
        )
    yield from _uneven_biases(agreement)
    if agreement and agreement[0]["set"] == TRAINING:
        yield "Only training images were traced, so the agreement flatters the model. Trace some `test` images."


def _uneven_biases(agreement: Sequence[Record]) -> Iterator[str]:
    """Two groups whose intervals do not overlap."""
    bounded = (row for row in agreement if row["by"] not in ("", "split") and row["total_bias_percent_low"] is not None)
    for (column,), rows in grouped(bounded, ["by"]).items():
        low = min(rows, key=lambda row: row["total_bias_percent_high"])
        high = max(rows, key=lambda row: row["total_bias_percent_low"])
        if low["total_bias_percent_high"] < high["total_bias_percent_low"]:
            both = " and ".join(f"{round(row['total_bias_percent']):+} % for {row['group']}" for row in (low, high))
            yield f"The bias differs by {column}, and may pass for an effect: it is {both}."


def _about_the_input(
    season: Season, unusable: Sequence[Sample], unmatched: Sequence[str], by: Sequence[str]
) -> Iterator[str]:
    rows = season.rows
    if unread := len(season.failures) - len(season.blank):
        yield f"{unread} of the images could not be read. failures.tsv lists them."
    if season.blank:
        yield f"Unusable, being overexposed or dark: {_count(season.blank, 'image')} ({_some(season.blank)})."
    if unusable:
        yield f"Left out as unusable: {_count(unusable, 'image')} ({_some([sample.image for sample in unusable])})."
    if unmatched:
        yield f"Tracings of {_count(unmatched, 'image')} match no measured image: {_some(unmatched)}."
    if errors := [image.record["mask_error"] for image in season.images if "mask_error" in image.record]:
        yield f"Not compared: {_count(errors, 'traced mask')}. The first is {errors[0]}"
    if 0 < len(unscaled := [row for row in rows if row["length_mm"] is None]) < len(rows):
        yield f"No mm_per_px for {_count(unscaled, 'image')}, so the figures are in pixels, which may differ in size."
    for column in dict.fromkeys([*by, "tube"]):
        lacking = [row["image"] for row in rows if not text_of(row, column)]
        if 0 < len(lacking) < len(rows):
            yield f"No {column} for {_count(lacking, 'image')}, which count as one more {column}: {_some(lacking)}."


def _root_share(image: Measured) -> float:
    traits = image.record["traits"]
    return float(traits["area_px2"] / (traits["visible_area_px2"] or 1))


def _count(things: Sequence[object], noun: str) -> str:
    return f"{len(things)} {noun}{'s' * (len(things) > 1)}"


def _some(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
