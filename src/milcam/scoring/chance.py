"""Whether the classifier learned anything. Every later stage builds on it, so people are told this first."""

import math
from collections.abc import Iterable

from milcam.io.files import Record
from milcam.settings.stages import Classifier

FEWEST_BAGS = 4  # of each label: with fewer, one odd bag raises the alarm
ONE_SIDED_5_PERCENT = 1.645
PLAINLY_USEFUL_AUC = 0.75  # with very few bags, no AUC is beyond chance


def held_out_row(bag_rows: Iterable[Record]) -> Record | None:
    """The classifier's row of `bag_accuracy.tsv`, if both labels were held out."""
    return next((row for row in bag_rows if row["stage"] == "classifier" and row["auc"] is not None), None)


def is_at_chance(row: Record | None) -> bool:
    """By Mann and Whitney's test, in its normal form."""
    if not row or min(root := row["root_bags"], soil := row["soil_bags"]) < FEWEST_BAGS:
        return False
    by_luck = 0.5 + ONE_SIDED_5_PERCENT * math.sqrt((root + soil + 1) / (12 * root * soil))
    return bool(row["auc"] < min(by_luck, PLAINLY_USEFUL_AUC))


def how_it_ranks(row: Record) -> str:
    return f"AUC {row['auc']:.2f} on {row['root_bags']} root and {row['soil_bags']} soil bags"


def chance_warnings(bag_rows: Iterable[Record], settings: Classifier) -> list[str]:
    if not (row := held_out_row(bag_rows)) or not is_at_chance(row):
        return []
    further = (
        "raise classifier.learning_rate, or use the default recipe, which needs fewer labels"
        if settings.lesson == "whole_bags"
        else "set tiling.root_width and tiling.dark_share if the report describes your roots wrongly"
    )
    return [
        f"The classifier ranks held-out bags no better than chance ({how_it_ranks(row)}), so do not trust these masks. "
        "Check the labels in tables/doubtful_labels.tsv, and label more images, or tiles where roots are small. "
        f"Then try longer classifier.rounds, or {further}."
    ]
