"""A shard of images. One that cannot be measured is listed, and the rest go on."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from milcam.errors import InputError
from milcam.io.archives import write_archive
from milcam.io.files import Record
from milcam.nets.gpus import may_use_a_gpu
from milcam.parallel import progress, threaded
from milcam.predict.store import Store
from milcam.predict.workers import in_processes
from milcam.settings.predict import Measuring
from milcam.settings.stages import Crf
from milcam.study.folders import printable
from milcam.study.manifest import Sample

log = logging.getLogger(__name__)
Outcome = tuple[Record, dict[str, bytes]]
GPU_BATCH = 32
OUT_OF_MEMORY = "ran out of memory, or crashed its process. Give the job more memory, or cut the image into parts."


@dataclass(frozen=True)
class Recipe:
    """All that a process needs to set to work."""

    model: Path
    crf: Crf
    device: str
    settings: Measuring
    store: Store
    segmenter: str
    measurer: str


def predict_images(recipe: Recipe, samples: Sequence[Sample], threads: int, archive: Path) -> list[Record]:
    """One record an image. What `Results` reads goes into `archive`."""
    # The CRF and the tracing hold Python's lock, so processes are faster. Many GPUs admit only one.
    processes, batch = (1, GPU_BATCH) if may_use_a_gpu(recipe.device) else (max(1, min(threads, len(samples))), 1)
    outcomes = in_processes(partial(_analyse, recipe, threads // processes), samples, processes, batch)
    records: list[Record] = []

    def files() -> Iterator[tuple[str, bytes]]:
        for sample, outcome in progress(outcomes, "Segmenting", len(samples)):
            record, contents = outcome or _failure(f"{sample.path}: {OUT_OF_MEMORY}")
            records.append({"name": sample.name} | record)
            yield from ((f"{kind}/{sample.name}", content) for kind, content in contents.items())

    write_archive(archive, files())
    news = [record.pop("is_new") for record in records if "error" not in record]
    log.info("%d images are new, and %d were done before.", sum(news), len(news) - sum(news))
    return records


def _analyse(recipe: Recipe, threads: int, samples: Sequence[Sample]) -> list[Outcome]:
    analyse = _analyst(recipe, threads)

    def outcome_of(sample: Sample) -> Outcome:
        try:
            return analyse(sample)
        except InputError as error:
            return _failure(str(error))
        except MemoryError:
            return _failure(f"{sample.path}: {OUT_OF_MEMORY}")
        except OSError:  # the store's disk: no other image would fare better
            raise
        except Exception as error:  # OpenCV, ONNX Runtime and PyTorch each have their own for a lack of memory
            return _failure(f"{sample.path}: could not be measured ({type(error).__name__}: {str(error).strip()}).")

    return list(threaded(outcome_of, samples, threads))


@cache
def _analyst(recipe: Recipe, threads: int) -> Callable[[Sample], Outcome]:
    # Only the working processes spend the time to import these.
    from milcam.predict.analysis import Analyst
    from milcam.predict.model import Model

    model = Model(recipe.model, recipe.device, threads, recipe.crf)
    return Analyst(model, recipe.store, recipe.settings, recipe.segmenter, recipe.measurer).analyse


def _failure(message: str) -> Outcome:
    return {"error": printable(message)}, {}
