"""The rows of the paper's two tables, and how each gets its mask."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from scipy.special import expit

from milcam.compare.methods import ATTENTION, BASELINES, MIL_CAM
from milcam.io.archives import open_archives
from milcam.io.files import Record
from milcam.io.images import Mask, Scores
from milcam.masks.otsu import otsu
from milcam.scoring.evaluation import Method, Results, argmax, score_masks
from milcam.scoring.thresholds import count_scores, fit_thresholds
from milcam.settings.compare import Compare
from milcam.study.manifest import Study

OURS = "MIL-CAM + CRF"
MASK_TRAINED = "mask_unet"


def above_otsu(logits: Scores) -> Mask:
    chances = expit(logits)
    # A flat map points at nothing.
    return (chances >= otsu(chances)) & (chances > chances.min())


def attention_rows(settings: Compare) -> list[Method]:
    others = [Method(ATTENTION[key].title, key, above_otsu) for key in settings.attention]
    return [*others, Method("MIL-CAM", MIL_CAM, above_otsu)]


def segmentation_rows(settings: Compare, has_training_masks: bool) -> list[Method]:
    mask_trained = [Method("U-Net", MASK_TRAINED, "fpr"), Method("argmax U-Net", MASK_TRAINED, argmax)]
    return [
        *(mask_trained if has_training_masks else []),
        *(Method(BASELINES[key].title, key, "fpr") for key in settings.baselines),
        Method("MIL-CAM Th", "unet", "fpr"),
        Method("argmax MIL-CAM", "unet", argmax),
        Method(OURS, "", "delivered"),
    ]


@contextmanager
def open_results(maps: Sequence[Path], mask_trained: Sequence[Path], masks: Sequence[Path]) -> Iterator[Results]:
    with open_archives(maps) as weak, open_archives(mask_trained) as strong, open_archives(masks) as delivered:
        weak.adopt(strong, "unet", MASK_TRAINED)
        yield Results(weak, delivered)


def evaluate_methods(study: Study, results: Results, methods: Sequence[Method], fpr: float, threads: int) -> Record:
    fitted = fit_thresholds(study, [count_scores(study, study.samples, results, methods, threads)], methods, fpr)
    return fitted | {"images": score_masks(study.masked("test"), results, methods, fitted["thresholds"], threads)}
