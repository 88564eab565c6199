"""The end of stage 7: a slim U-Net learns what the wide one sees at three scales. It is both faster and steadier."""

from functools import partial
from pathlib import Path

import torch
from numpy.random import Generator

from milcam.io.files import Record
from milcam.io.packs import Pack, Tiles, label_pack
from milcam.lessons.crops import some_tiles
from milcam.lessons.imitation import Imitation, as_levels
from milcam.lessons.mixed import Labelled
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device
from milcam.nets.network import SLIM_ENCODER, Architecture, Network
from milcam.nets.training import train
from milcam.nets.voting import three_scales, voted
from milcam.nets.windows import Scorer
from milcam.parallel import progress
from milcam.settings.stages import Schedule, Student
from milcam.stages.leniency import spared_soil

ROOT_PIXELS, SOIL_PIXELS, SEASON_PIXELS = 12_000_000, 15_000_000, 12_000_000
LEVELS = 3
SETTLING = 0.25


def train_student(
    teacher: Network, tiles: Tiles, season: Tiles, settings: Student, seed: int, device: Device, checkpoint: Checkpoint
) -> tuple[Network, list[Record]]:
    student = new_student(settings, seed)
    vote = partial(voted, teacher, device=device, views=three_scales(tiles.root_width))
    scored = partial(scored_tiles, vote, tiles, season, checkpoint.folder)
    lesson = Imitation(scored, settings, device)
    return student, train(student, lesson, schedule(settings.steps, settings.learning_rate), seed, device, checkpoint)


def new_student(settings: Student, seed: int) -> Network:
    torch.manual_seed(seed)
    return Network(Architecture(SLIM_ENCODER, LEVELS, settings.width))


def schedule(steps: int, learning_rate: float) -> Schedule:
    return Schedule(rounds=(steps,), optimizer="muon", learning_rate=learning_rate, settling=SETTLING)


def scored_tiles(scorer: Scorer, tiles: Tiles, season: Tiles, scratch: Path, rng: Generator) -> list[Labelled]:
    """A bounded sample of the root tiles, the soil tiles and the season, with their scores."""
    roots, spared = [tile for tile in tiles.for_unet if tile.is_root], set(spared_soil(tiles))
    soil = [tile for tile in tiles.for_unet if not tile.is_root and tile not in spared]
    labelled = some_tiles(roots, ROOT_PIXELS, rng) + some_tiles(soil, SOIL_PIXELS, rng)
    unlabelled, scored = some_tiles(season.for_unet, SEASON_PIXELS, rng), []
    for source, chosen, path in (
        (tiles, labelled, scratch / "tiles.bin"),
        (season, unlabelled, scratch / "season.bin"),
    ):
        with label_pack(path, source.all) as store:
            maps = progress(scorer(map(source.pixels.read, chosen)), "Scoring tiles", len(chosen))
            for tile, logits in zip(chosen, maps, strict=True):
                store(tile, as_levels(logits))
        scores = Pack(path, 1)
        scored += [Labelled(tile, source.pixels, scores) for tile in chosen]
    return scored
