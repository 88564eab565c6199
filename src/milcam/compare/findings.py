"""The paper's three findings, put to the two tables."""

from collections.abc import Mapping, Sequence

from milcam.compare.methods import ATTENTION, BASELINES, Entry
from milcam.compare.rows import OURS
from milcam.io.files import Record
from milcam.scoring.chance import held_out_row, how_it_ranks, is_at_chance
from milcam.scoring.labels import bag_accuracy
from milcam.settings.stages import Classifier

COLUMNS = ("finding", "verdict", "metric", "method", "value", "against", "against_value")


def classifier_rows(bags_by_seed: Sequence[Sequence[Record]], first_seed: int) -> list[Record]:
    """How each seed's classifier of Table 1 did on its held-out bags."""
    rows = (held_out_row(bag_accuracy("classifier", bags)) for bags in bags_by_seed)
    return [{"seed": seed} | row for seed, row in enumerate(rows, first_seed) if row]


def table_1_warnings(classifiers: Sequence[Record], settings: Classifier) -> list[str]:
    failed = "; ".join(f"seed {row['seed']}: {how_it_ranks(row)}" for row in classifiers if is_at_chance(row))
    if not failed:
        return []
    is_the_runs_own = settings.lesson == "whole_bags"
    keys = "classifier.rounds or classifier" if is_the_runs_own else "compare.classifier_steps or compare"
    return [
        f"Table 1's classifier ranks held-out bags no better than chance ({failed}), so do not trust "
        f"{'either table' if is_the_runs_own else 'that table'}. Label more images or tiles, "
        f"or raise {keys}.learning_rate."
    ]


def findings(tables: Mapping[str, Sequence[Record]], classifiers: Sequence[Record]) -> list[Record]:
    """A finding holds if its method is ahead of the best rival, over all seeds. One with no rival is left out."""
    rows = {row["method"]: row for table in tables.values() for row in table}

    def judged(finding: str, metric: str, method: str, rivals: Sequence[str], is_void: bool = False) -> list[Record]:
        rival = max((name for name in rivals if name in rows), key=lambda name: rows[name][metric], default=None)
        if method not in rows or not rival:
            return []
        ours, theirs = rows[method][metric], rows[rival][metric]
        verdict = "undecided" if is_void else "held" if ours > theirs else "not held"
        return [dict(zip(COLUMNS, (finding, verdict, metric, method, ours, rival, theirs), strict=True))]

    at_chance = any(map(is_at_chance, classifiers))
    return [
        *judged("MIL-CAM beats the other attention maps", "f1", "MIL-CAM", _titles(ATTENTION), at_chance),
        *judged("Its U-Net beats the MIL baselines", "f1", "MIL-CAM Th", _titles(BASELINES)),
        *judged("The CRF lifts precision", "precision", OURS, ["argmax MIL-CAM"]),
    ]


def _titles(methods: Mapping[str, Entry]) -> list[str]:
    return [entry.title for entry in methods.values()]
