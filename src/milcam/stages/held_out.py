"""A classifier of whole bags on the bags held out from it. Each is shown alone and in tiles, as in training."""

import torch

from milcam.io.boxes import Box, cut_into_tiles
from milcam.io.files import Record
from milcam.io.images import Pixels, rescale
from milcam.lessons.whole import whole_bag_logits
from milcam.nets.device import Device
from milcam.nets.inference import on_device
from milcam.nets.network import Network
from milcam.parallel import progress
from milcam.scoring.labels import LABEL_NAMES
from milcam.settings.stages import Tiling
from milcam.stages.tiling import read_for_training
from milcam.study.manifest import Study


@torch.no_grad()
def judge_whole_bags(network: Network, study: Study, scale: float, tiling: Tiling, device: Device) -> list[Record]:
    """One record a bag, whose `score` is its root log-odds."""

    def verdict(bag: Pixels) -> Record:
        boxes = cut_into_tiles(Box(0, 0, bag.shape[1], bag.shape[0]), tiling.tile_height, tiling.tile_width)
        soil, root = whole_bag_logits(network, [bag[box.slices] for box in boxes], device).tolist()
        return {"found": LABEL_NAMES[root > soil], "score": root - soil}

    on_device(network.eval(), device)
    samples, records = study.check_samples(), []
    for sample in progress(samples, "Judging held-out bags", len(samples)):
        image = read_for_training(sample)
        for region in study.regions[sample.name]:
            names = {"image": sample.image, "split": sample.split, "label": LABEL_NAMES[region.is_root]}
            records.append(names | verdict(rescale(image[region.slices], scale)))
    return records
