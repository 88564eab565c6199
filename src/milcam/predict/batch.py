"""A shard of images. One that cannot be measured is listed, and the rest go on."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from milcam.errors import InputError, Unusable
from milcam.io.archives import write_archive
from milcam.io.files import Record
from milcam.nets.gpus import may_use_a_gpu
from milcam.nets.windows import Scorer
from milcam.parallel import progress, threaded
from milcam.predict.serving import served
from milcam.predict.store import Store
from milcam.predict.workers import in_processes
from milcam.settings.predict import Measuring
from milcam.settings.stages import Crf
from milcam.study.folders import printable
from milcam.study.manifest import Sample

log = logging.getLogger(__name__)
Outcome = tuple[Record, dict[str, bytes]]
Lent = tuple[Scorer, str] | None
IMAGES_WAITING = 3  # for the GPU, in each process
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
    records: list[Record] = []

    def files() -> Iterator[tuple[str, bytes]]:
        for sample, outcome in progress(_outcomes(recipe, samples, threads), "Segmenting", len(samples)):
            record, contents = outcome or _failure(f"{sample.path}: {OUT_OF_MEMORY}")
            records.append({"name": sample.name} | record)
            yield from ((f"{kind}/{sample.name}", content) for kind, content in contents.items())

    write_archive(archive, files())
    news = [record.pop("is_new") for record in records if "error" not in record]
    log.info("%d images are new, and %d were done before.", sum(news), len(news) - sum(news))
    return records


def _outcomes(recipe: Recipe, samples: Sequence[Sample], threads: int) -> Iterator[tuple[Sample, Outcome | None]]:
    """Tracing and the CRF hold Python's lock, so processes are faster. Many GPUs admit only one, which is this."""
    processes = max(1, min(threads, len(samples)))
    if gpu := _gpu(recipe):
        with served(gpu[0]) as scorer:
            work = partial(_analyse, recipe, IMAGES_WAITING, (scorer, gpu[1]))
            yield from in_processes(work, samples, processes, 4 * IMAGES_WAITING)
    else:
        work = partial(_analyse, replace(recipe, device="cpu"), threads // processes, None)
        yield from in_processes(work, samples, processes)


def _gpu(recipe: Recipe) -> Lent:
    if not may_use_a_gpu(recipe.device):
        return None
    from milcam.predict.model import Model

    model = Model(recipe.model, recipe.device, 1)
    return None if model.is_on_cpu else (model.engine.scorer, model.device)


def _analyse(recipe: Recipe, threads: int, lent: Lent, samples: Sequence[Sample]) -> list[Outcome]:
    analyse = _analyst(recipe, threads, lent)

    def outcome_of(sample: Sample) -> Outcome:
        try:
            return analyse(sample)
        except InputError as error:
            return _failure(str(error), isinstance(error, Unusable))
        except MemoryError:
            return _failure(f"{sample.path}: {OUT_OF_MEMORY}")
        except OSError:  # the store's disk: no other image would fare better
            raise
        except Exception as error:  # OpenCV, ONNX Runtime and PyTorch each have their own for a lack of memory
            return _failure(f"{sample.path}: could not be measured ({type(error).__name__}: {str(error).strip()}).")

    return list(threaded(outcome_of, samples, threads))


@cache
def _analyst(recipe: Recipe, threads: int, lent: Lent) -> Callable[[Sample], Outcome]:
    # Only the working processes spend the time to import these.
    from milcam.predict.analysis import Analyst
    from milcam.predict.model import Model

    model = Model(recipe.model, recipe.device, threads, recipe.crf, lent)
    return Analyst(model, recipe.store, recipe.settings, recipe.segmenter, recipe.measurer).analyse


def _failure(message: str, is_unusable: bool = False) -> Outcome:
    return {"error": printable(message), "is_unusable": is_unusable}, {}
