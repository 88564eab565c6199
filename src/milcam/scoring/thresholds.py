"""Where a score map reaches a chosen false positive rate. Shards count their own images, and the counts add up."""

from collections.abc import Iterable, Sequence

import numpy as np

from milcam.io.files import Record
from milcam.io.images import read_visible
from milcam.parallel import threaded
from milcam.scoring import scores
from milcam.scoring.evaluation import Method, Results, traced
from milcam.scoring.scores import Histogram
from milcam.study.manifest import Sample, Study

Tally = dict[str, dict[str, list[list[int]]]]  # by source: the histograms of `test`, and of what it is fitted on


def count_scores(
    study: Study, samples: Sequence[Sample], results: Results, methods: Sequence[Method], threads: int
) -> Tally:
    names, val = {sample.name for sample in samples}, study.masked("val")

    def against_mask(source: str, sample: Sample) -> Histogram:
        truth, visible = traced(sample)
        return scores.histogram(results.scores(source, sample)[visible], truth[visible])

    def on_soil(source: str, sample: Sample) -> Histogram:
        logits = results.scores(source, sample)
        visible = read_visible(sample.exclude, logits.shape)
        soil = [region.slices for region in study.regions[sample.name] if not region.is_root]
        return _total(scores.histogram(part := logits[at][visible[at]], np.zeros(part.shape, bool)) for at in soil)

    def counted(source: str, among: Sequence[Sample], has_masks: bool) -> list[list[int]]:
        count, own = against_mask if has_masks else on_soil, [sample for sample in among if sample.name in names]
        return list(_total(threaded(lambda sample: count(source, sample), own, threads)).tolist())

    return {
        source: {
            "test_fpr": counted(source, study.masked("test"), True),
            "fpr": counted(source, val or study.check_samples(), bool(val)),
        }
        for source in sorted({method.source for method in methods if method.is_cut_at_fpr})
    }


def fit_thresholds(study: Study, tallies: Sequence[Tally], methods: Sequence[Method], fpr: float) -> Record:
    """The thresholds by method, what they were fitted on, and the test images' histogram by source."""

    def counted(source: str, cut: object) -> Histogram:
        return _total(np.array(tally[source][str(cut)]) for tally in tallies)

    at_fpr = [method for method in methods if method.is_cut_at_fpr]
    return {
        "thresholds": {
            method.name: scores.threshold_of(scores.cut_at_fpr(histogram, fpr))
            for method in at_fpr
            if (histogram := counted(method.source, method.cut))[0].any()
        },
        "threshold_basis": "the validation masks" if study.masked("val") else "held-out soil",
        "curves": {method.source: counted(method.source, "test_fpr").tolist() for method in at_fpr},
    }


def _total(histograms: Iterable[Histogram]) -> Histogram:
    return sum(histograms, np.zeros((2, scores.BINS), np.int64))
