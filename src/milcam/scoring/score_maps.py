"""Score maps for the tables, named `<source>/<image>`. They keep their low scores, where a fixed FPR is reached."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from milcam.io.archives import write_archive
from milcam.io.images import Scores, read_image, rescale
from milcam.io.maps import encode_map
from milcam.nets.windows import Scorer
from milcam.parallel import progress, threaded
from milcam.study.manifest import Sample


def write_maps(
    scorers: Mapping[tuple[str, ...], Scorer], samples: Sequence[Sample], scale: float, threads: int, path: Path
) -> None:
    """A scorer with several sources gives one channel for each."""

    def named(sources: tuple[str, ...], scorer: Scorer) -> Iterator[tuple[str, Scores]]:
        images = threaded(lambda sample: rescale(read_image(sample.path), scale), samples, threads)
        for sample, scores in zip(samples, progress(scorer(images), "Scoring images", len(samples)), strict=True):
            for channel, source in enumerate(sources):
                yield f"{source}/{sample.name}", np.atleast_3d(scores)[..., channel]

    maps = (item for sources, scorer in scorers.items() for item in named(sources, scorer))
    write_archive(path, threaded(lambda item: (item[0], encode_map(item[1])), maps, threads))
