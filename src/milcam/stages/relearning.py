"""After stage 7: the shipped U-Net learns the user's corrections, and imitates its earlier self elsewhere."""

import copy
from collections.abc import Sequence
from functools import partial

import numpy as np

from milcam.io.files import Record
from milcam.io.packs import Tiles
from milcam.lessons.corrected import CorrectedCrops, corrected_patches, taught
from milcam.lessons.imitation import Imitation
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device
from milcam.nets.inference import score_images
from milcam.nets.network import SLIM_ENCODER, Network
from milcam.nets.training import train
from milcam.settings.stages import Unet
from milcam.stages.student import schedule, scored_tiles
from milcam.study.manifest import Sample

RATE_SHARE = 0.2  # of the rate at which the network was trained


def relearn(
    network: Network,
    tiles: Tiles,
    season: Tiles,
    samples: Sequence[Sample],
    settings: Unet,
    seed: int,
    device: Device,
    checkpoint: Checkpoint,
) -> list[Record]:
    """Train in place. It always starts from the network that saw no correction, so a withdrawn one leaves no trace."""
    student = settings.student
    if not (patches := corrected_patches(samples, tiles.site.scale, student.crop, seed, device.threads)):
        return []
    earlier = partial(score_images, copy.deepcopy(network), device=device)
    maps = earlier(np.ascontiguousarray(patch[..., :3]) for patch in patches)
    patches = [taught(patch, logits) for patch, logits in zip(patches, maps, strict=True)]
    rehearsal = Imitation(partial(scored_tiles, earlier, tiles, season, checkpoint.folder), student, device)
    trained = student if network.architecture.encoder == SLIM_ENCODER else settings
    steps = schedule(settings.relearning_steps, RATE_SHARE * trained.learning_rate)
    return train(network, CorrectedCrops(rehearsal, patches, device), steps, seed, device, checkpoint)
