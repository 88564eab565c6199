"""Score a shard of images with a network, at the working scale."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from milcam.io.archives import write_archive
from milcam.io.images import Pixels, Scores, read_image, rescale
from milcam.io.maps import PLAIN_SOIL, SCORE_LIMIT, encode_map
from milcam.nets.device import Device
from milcam.nets.inference import score_images
from milcam.nets.network import Network, enlarged
from milcam.nets.windows import Scorer
from milcam.parallel import progress, threaded
from milcam.study.samples import Sample


def write_segmentation(network: Network, samples: Sequence[Sample], scale: float, device: Device, path: Path) -> None:
    write_archive(path, _encoded(partial(score_images, network, device=device), samples, scale, device.threads, ""))


def write_maps(
    scorers: Mapping[str, Scorer], samples: Sequence[Sample], scale: float, threads: int, path: Path
) -> None:
    """Maps for scoring, named `<scorer>/<image>`. They keep their low scores, where a fixed FPR is reached."""
    write_archive(
        path, (item for name, scorer in scorers.items() for item in _encoded(scorer, samples, scale, threads, name))
    )


def classifier_maps(network: Network, images: Iterable[Pixels], device: Device) -> Iterator[Scores]:
    """Its pixel scores. The paper's classifier has none, and gives its class activation map."""
    if network.architecture.decoder:
        return score_images(network, images, device)
    return score_images(network, images, device, lambda batch: enlarged(network.class_activation(batch), batch))


def _encoded(
    scorer: Scorer, samples: Sequence[Sample], scale: float, threads: int, folder: str
) -> Iterator[tuple[str, bytes]]:
    images = threaded(lambda sample: rescale(read_image(sample.path), scale), samples, threads)
    maps = threaded(partial(encode_map, floor=-SCORE_LIMIT if folder else PLAIN_SOIL), scorer(images), threads)
    names = [f"{folder}/{sample.name}" if folder else sample.name for sample in samples]
    return zip(names, progress(maps, f"Scoring images {folder}".strip(), len(samples)), strict=True)
