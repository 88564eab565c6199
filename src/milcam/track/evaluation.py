"""A sequence's object area by frame, and, where it has true masks, each stage's pooled scores."""

from collections.abc import Mapping
from itertools import repeat

import numpy as np

from milcam.io.archives import Archives
from milcam.io.files import Record
from milcam.io.images import decode_png
from milcam.scoring.scores import Counts
from milcam.study.sequences import Sequence
from milcam.track.arrays import Chosen, Indices, Places
from milcam.track.edges import enlarged_mask
from milcam.track.frames import Frames
from milcam.track.inputs import open_truth

DELIVERED = "edges"


def evaluate_sequence(
    sequence: Sequence, labels: Indices, places: Places, stages: Mapping[str, Chosen], masks: Archives
) -> Record:
    frames = Frames(sequence.frames)
    truth = open_truth(sequence, frames)
    points = np.bincount(places[:, 0].astype(int), minlength=frames.count)
    counts, areas = dict.fromkeys([*stages, DELIVERED], Counts()), []
    for index, (stem, true) in enumerate(zip(frames.stems, truth.masks() if truth else repeat(None), strict=False)):
        mask = decode_png(masks[stem]) > 0
        area = {"area_px": int(mask.sum()), "true_area_px": None if true is None else int(true.sum())}
        areas.append({"name": sequence.name, "frame": index, "stem": stem, "points": int(points[index])} | area)
        if true is not None:
            found = {stage: enlarged_mask(chosen[labels[index]], mask.shape) for stage, chosen in stages.items()}
            for stage, predicted in (found | {DELIVERED: mask}).items():
                counts[stage] += Counts.of(predicted, true)
    scores = [{"name": sequence.name, "stage": stage} | counted.metrics() for stage, counted in counts.items() if truth]
    return {"name": sequence.name, "scores": scores, "areas": areas}
