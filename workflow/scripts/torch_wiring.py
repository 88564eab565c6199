"""What the scripts that run a network share."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import wiring  # noqa: F401  (before PyTorch, which it makes load faster)

from milcam.io.files import Record, write_json
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device, choose_device
from milcam.nets.network import Network, save_network
from milcam.provenance import versions
from milcam.wiring import frozen


def device_of(snakemake: Any) -> Device:
    # `device` is no param: looking at a cluster's results on a laptop must not retrain them.
    config = frozen.SETTINGS.read()
    device = choose_device(config.device, snakemake.params.mixed_precision, snakemake.threads)
    (device := replace(device, shares_cores=config.share_cores)).keep_pace()
    logging.getLogger("milcam").info("Running on %s.", device)
    return device


def checkpoint_of(snakemake: Any, device: Device) -> Checkpoint:
    folder = Path("results", "checkpoints", snakemake.rule, snakemake.wildcards[0])
    settings = [dict(snakemake.params), str(device.precision)]
    return Checkpoint.keyed(folder, map(Path, snakemake.input), settings, frozen.SETTINGS.read().checkpoint_seconds)


def finish_training(
    outputs: Any, network: Network, curve: list[Record], device: Device, checkpoint: Checkpoint
) -> None:
    save_network(network, outputs.network)
    write_json(outputs.training, {"device": str(device), "versions": versions(), "curve": curve})
    checkpoint.discard()
