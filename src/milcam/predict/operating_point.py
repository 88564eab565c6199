"""The CRF that `predict` applies: the model's own, but for what the user has set."""

from collections.abc import Collection

from milcam.errors import InputError
from milcam.io.files import Record
from milcam.settings.stages import Crf

EDGE_KEYS = (
    "certainty",
    "smooth_distance",
    "smooth_weight",
    "colour_distance",
    "colour_difference",
    "colour_weight",
    "band",
)


def applied_crf(description: Record, given: Crf, named: Collection[str]) -> Crf:
    """A key is set if this run has `named` it, or if it differs from its default."""
    trained, defaults = Crf.of_model(description["settings"]["crf"]), Crf().plain()
    changes = {key: value for key, value in given.plain().items() if key in named or value != defaults[key]}
    if given.calibrate and not trained.calibrate:
        raise InputError("crf.calibrate is set, but this model was trained without. Train again, or set crf.threshold.")
    if given.calibrate or given.threshold == "auto":
        changes.pop("threshold", None)
    if description["settings"].get("supervision") == "masks":
        changes.pop("least_evidence", None)
        changes.pop("follow_crests", None)
    if "threshold" in changes:  # the stored sureness went with the stored threshold
        changes.setdefault("least_sureness", "auto")
    applied = trained.but(**changes)
    if applied.false_cost != trained.false_cost:
        raise InputError("crf.false_cost acts only in training. Train again, or set crf.threshold.")
    if not applied.iterations and (idle := [key for key in EDGE_KEYS if applied.plain()[key] != trained.plain()[key]]):
        raise InputError(f"crf.{idle[0]} does nothing while crf.iterations is 0. Set that too, or leave it out.")
    return applied
