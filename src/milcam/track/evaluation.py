"""A sequence's object area by frame, and, where it has true masks, each stage's pooled scores."""

from itertools import repeat

import numpy as np

from milcam.io.archives import Archives
from milcam.io.files import Record
from milcam.io.images import decode_png
from milcam.parallel import progress
from milcam.scoring.scores import Counts
from milcam.study.sequences import Sequence
from milcam.track.arrays import Places, Stored
from milcam.track.edges import enlarged_mask
from milcam.track.frames import Frames
from milcam.track.inputs import open_truth
from milcam.track.tracks import Tracks

DELIVERED = "edges"


def evaluate_sequence(
    sequence: Sequence, frames: Frames, labels: Stored, places: Places, tracks: Tracks, masks: Archives
) -> Record:
    stages = {"object_model": tracks.first_likely, "paths": tracks.first_tracked, "rounds": tracks.tracked}
    truth = open_truth(sequence, frames)
    points = np.bincount(places[:, 0].astype(int), minlength=frames.count)
    counts, areas = dict.fromkeys([*stages, DELIVERED], Counts()), []
    stems = progress(frames.stems, "Measuring masks", frames.count)
    for index, (stem, true) in enumerate(zip(stems, truth.masks() if truth else repeat(None), strict=False)):
        mask = decode_png(masks[stem]) > 0
        area = {"area_px": int(mask.sum()), "true_area_px": None if true is None else int(true.sum())}
        areas.append({"name": sequence.name, "frame": index, "stem": stem, "points": int(points[index])} | area)
        if true is not None:
            own = labels[index]
            found = {stage: enlarged_mask(chosen[own], mask.shape) for stage, chosen in stages.items()}
            for stage, predicted in (found | {DELIVERED: mask}).items():
                counts[stage] += Counts.of(predicted, true)
    scores = [{"name": sequence.name, "stage": stage} | counted.metrics() for stage, counted in counts.items() if truth]
    return {
        "name": sequence.name,
        "scores": scores,
        "areas": areas,
        "rounds": tracks.rounds,
        "thin": len(tracks.thin_filter) > 0,
    }
