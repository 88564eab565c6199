"""Memory and time to ask a scheduler for, estimated from file sizes and settings without opening an image."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from milcam.settings.config import Settings
from milcam.study.manifest import Sample, stamp

PIXELS_PER_BYTE = {".jpg": 8.0, ".jpeg": 8.0, ".webp": 12.0}
MOST_MEGAPIXELS = 400
LONGEST_MINUTES = 24 * 60  # most clusters refuse more, and a retry resumes from its checkpoint
TORCH_MB, GPU_RUNTIME_MB = 1500, 2500
CPU_GFLOPS, GPU_GFLOPS = 50, 2000  # low, so that old hardware finishes too
LIGHT_GFLOP_PER_MEGAPIXEL, PAPER_GFLOP_PER_MEGAPIXEL = 45, 1500
VOTED_MEGAPIXELS = 110  # that the student's teacher scores, over all its views


class Need(NamedTuple):
    memory_mb: float
    minutes: float

    def mem_mb(self, attempt: int) -> int:
        return math.ceil(self.memory_mb * 2 ** (attempt - 1))

    def runtime(self, attempt: int) -> int:
        return min(LONGEST_MINUTES, math.ceil((10 + self.minutes) * 2 ** (attempt - 1)))


def in_a_group(minutes: int, together: int, share: float) -> int:
    """Snakemake adds up a group's run times. Jobs that ask for `together` shrink evenly into their share of a day."""
    return max(1, min(minutes, math.floor(minutes * share * LONGEST_MINUTES / together)))


def for_images(samples: Sequence[Sample], bytes_per_pixel: float, seconds_per_megapixel: float) -> Need:
    """A job that holds a few images at a time."""
    sizes = [
        min(MOST_MEGAPIXELS, stamped[0] / 1e6 * PIXELS_PER_BYTE.get(sample.path.suffix.lower(), 1.0))
        for sample in samples
        if (stamped := stamp(sample.path))
    ]
    return Need(800 + bytes_per_pixel * max(sizes, default=0), seconds_per_megapixel * sum(sizes) / 60)


def for_inference(samples: Sequence[Sample], config: Settings, passes: int = 1, megapixels: float = 0.2) -> Need:
    images = for_images(samples, 40, passes * (0.1 + _seconds_per_megapixel(config)))
    return Need(images.memory_mb + _network_mb(config, megapixels), images.minutes)


def largest_pack(config: Settings) -> float:
    """In megabytes."""
    tiling = config.tiling
    count = 2 * max(tiling.classifier_tiles, tiling.unet_tiles)
    return float(count * tiling.tile_height * tiling.tile_width * 3 / 1e6)


def for_tiles(megabytes: float, config: Settings) -> Need:
    """One pass of a network over a pack of this size."""
    return Need(megabytes / 2 + _network_mb(config, 0.2), megabytes / 3 * (0.3 + _seconds_per_megapixel(config)) / 60)


def for_training(megabytes: float, config: Settings, stage: str) -> Need:
    settings, pack = config.unet if stage == "unet" else config.classifier, megabytes / 3
    item = settings.crop**2 if settings.lesson == "crops" else config.tiling.tile_height * config.tiling.tile_width
    extra = config.unet.drawn_crops + config.unet.soil_crops if (stage, settings.lesson) == ("unet", "crops") else 0
    batch = item * (settings.batch_size + extra) / 1e6
    length = config.unet.mask_length if config.supervision == "masks" else sum(settings.rounds)
    trained = length * (pack if settings.unit == "epochs" else batch)
    seconds = (3 * trained + len(settings.rounds) * pack) * _seconds_per_megapixel(config) + 0.1 * length
    return Need(_network_mb(config, batch), seconds / 60)


def for_student(config: Settings) -> Need:
    student = config.unet.student
    batch = student.batch_size * student.crop**2 / 1e6
    seconds = (VOTED_MEGAPIXELS + student.steps * batch) * _seconds_per_megapixel(config) + 0.1 * student.steps
    return Need(_network_mb(config, max(0.6, batch)), seconds / 60)


def for_sequence(
    source_bytes: int, pack_bytes: int | None, config: Settings, seconds_per_frame: float, network: bool
) -> Need:
    """Until the frames are packed, their number is guessed from the size of their files."""
    tracking = config.tracking
    frame_bytes = 3 * min(tracking.frames.most_pixels, 50_000)
    frames = pack_bytes / frame_bytes if pack_bytes else min(20_000, source_bytes / 20_000)
    channels = tracking.features.dimensions or 16 * tracking.features.width
    per_frame = tracking.superpixels.count * (1000 + 16 * channels) / 1e6
    is_trained = tracking.features.encoder == "auto_encoder"
    held = 150 * per_frame + frames / 20  # one stretch of frames, and a few numbers for every superpixel
    memory = 1500 + min(8000, 4 * source_bytes / 1e6) + held + network * _network_mb(config, 1.0)
    return Need(memory, frames * seconds_per_frame * (20 if is_trained else 1) / 60)


def _is_paper(config: Settings) -> bool:
    return config.classifier.encoder == "paper"


def _seconds_per_megapixel(config: Settings) -> float:
    relative_width = config.classifier.width / 64
    gflop = PAPER_GFLOP_PER_MEGAPIXEL * relative_width**2 if _is_paper(config) else LIGHT_GFLOP_PER_MEGAPIXEL
    return gflop / (CPU_GFLOPS if config.device == "cpu" else GPU_GFLOPS)


def _network_mb(config: Settings, megapixels: float) -> float:
    mb_per_megapixel = 200 * config.classifier.width if _is_paper(config) else 1500
    return TORCH_MB + GPU_RUNTIME_MB * (config.device != "cpu") + mb_per_megapixel * megapixels
