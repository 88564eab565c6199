"""Training and inference throughput against the paper's schedule as written: float32, one tile at a time.

It calls the library directly, on generated images, and needs no download, pydensecrf or Snakemake.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from harness import ROOT, publish

from milcam.example import write_example
from milcam.io.files import Record
from milcam.io.packs import Tiles
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device, choose_device
from milcam.nets.inference import score_images
from milcam.nets.network import new_network
from milcam.settings.config import Settings
from milcam.settings.loading import read_yaml, resolve
from milcam.stages.student import new_student
from milcam.stages.tiling import make_tiles, pack_masks
from milcam.stages.unet import train_unet
from milcam.study.loading import load_study

DEFAULT, PAPER = Settings(), resolve(read_yaml(ROOT / "config/paper.yaml"))
RECIPES = {
    "paper, as written": PAPER,
    "paper, mixed precision, batch of 8": resolve(PAPER.plain(), {"mixed_precision": True, "unet": {"batch_size": 8}}),
    "default": DEFAULT,
}


def seconds_per_unit(work: Callable[[int], object], units: int, device: Device) -> float:
    """A long run less a short one, after a warm-up, so that start-up does not count."""
    times = []
    for count in (2, 2, 2 + units):
        start = time.perf_counter()
        work(count)
        if device.is_gpu:
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return (times[2] - times[1]) / units


def throughput(config: Settings, tiles: Tiles, folder: Path, device: Device, steps: int) -> Record:
    network, unet, tile = new_network(config.classifier, None, 0), config.unet, tiles.pixels.read(tiles.all[0])
    shipped = new_student(unet.student, 0) if unet.lesson == "crops" else network
    item = unet.crop**2 if unet.lesson == "crops" else tile.size / 3
    steps *= 10 if unet.lesson == "crops" else 1  # a step on crops is too quick to time so few

    def train(count: int) -> None:
        settings = unet.but(unit="steps", rounds=[count])
        train_unet(
            network, tiles, folder / "labels", settings, "labels", 0, device, Checkpoint(folder / "state", seconds=1e9)
        )

    def infer(count: int) -> None:
        for _ in score_images(shipped, [tile] * count, device):
            pass

    pixels_per_step = item * (unet.batch_size + unet.drawn_crops)
    return {
        "training_mpx_per_s": pixels_per_step / 1e6 / seconds_per_unit(train, steps, device),
        "inference_mpx_per_s": tile.size / 3e6 / seconds_per_unit(infer, 2 * steps, device),
    }


def benchmark(request: str, steps: int, size: tuple[int, int], folder: Path) -> list[Record]:
    study = load_study(DEFAULT.but(samples=write_example(folder, tubes=5, size=size)))
    make_tiles(study, PAPER.tiling, "labels", 0, 2, folder / "index", folder / "pixels")
    tiles, rows = Tiles(folder / "index", folder / "pixels"), []
    pack_masks(study, tiles, folder / "labels")
    for title, config in RECIPES.items():
        device = choose_device(request, config.mixed_precision)
        rows.append({"recipe": title, "device": str(device)} | throughput(config, tiles, folder, device, steps))
        for task in ("training", "inference"):
            rows[-1][f"{task}_ratio"] = rows[-1][f"{task}_mpx_per_s"] / rows[0][f"{task}_mpx_per_s"]
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--size", type=int, nargs=2, default=(510, 720), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--out", type=Path, default="results/benchmark")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        publish(benchmark(options.device, options.steps, tuple(options.size), Path(scratch)), options.out / "gpu.tsv")
