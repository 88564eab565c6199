"""The one training loop.

Training runs in rounds. Before each, a lesson may study the tiles with a frozen copy of the network, the teacher.
A step's randomness comes from its number alone, so a resumed run repeats an uninterrupted one exactly.
"""

import copy
import logging
import math
from itertools import accumulate, pairwise
from typing import Any, Protocol

import numpy as np
import torch
from numpy.random import Generator, default_rng
from torch import Tensor

from milcam.errors import InputError
from milcam.io.files import Record
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import Device
from milcam.nets.inference import on_device
from milcam.nets.muon import Muon
from milcam.nets.network import Network
from milcam.parallel import progress, threaded
from milcam.settings.stages import Schedule

log = logging.getLogger(__name__)
CURVE_POINTS = 60
WARM_UP_SHARE = 0.15
PACE_STEPS = 200


class Lesson(Protocol):
    @property
    def steps_per_epoch(self) -> int: ...

    def prepare(self, round_index: int, teacher: Network, rng: Generator) -> None:
        """Must depend on its arguments alone: a resumed run calls it for the current round only."""

    def batch(self, step: int, rng: Generator) -> Any:
        """Runs in a thread, ahead of the step."""

    def loss(self, network: Network, batch: Any) -> Tensor: ...


def train(
    network: Network, lesson: Lesson, settings: Schedule, seed: int, device: Device, checkpoint: Checkpoint
) -> list[Record]:
    """Train in place, and return the loss curve."""
    unit = lesson.steps_per_epoch if settings.unit == "epochs" else 1
    bounds = [0, *accumulate(length * unit for length in settings.rounds)]
    on_device(network, device)
    average, teacher = copy.deepcopy(network), copy.deepcopy(network)
    optimizer = _optimizer(network, settings, device)
    scaler = torch.amp.GradScaler(device.target.type, enabled=device.precision == torch.float16)
    parts: dict[str, Any] = dict(network=network, average=average, teacher=teacher, optimizer=optimizer, scaler=scaler)
    losses, done = torch.zeros(bounds[-1], device=device.target), 0
    if state := checkpoint.load():
        for name, part in parts.items():
            part.load_state_dict(state[name])
        losses, done = state["losses"].to(device.target), state["done"]
        log.info("Resuming after step %d of %d.", done, bounds[-1])

    for round_index, (first, end) in enumerate(pairwise(bounds)):
        if done >= end:
            continue
        if done == first:
            teacher.load_state_dict(average.state_dict())
        lesson.prepare(round_index, teacher, default_rng([seed, round_index, 0]))
        steps = range(done, end)
        loaders = device.threads if device.is_gpu else 1
        batches = threaded(lambda step: lesson.batch(step, default_rng([seed, step, 1])), steps, loaders)
        title = f"Round {round_index + 1} of {len(bounds) - 1}"
        for step, batch in zip(progress(steps, title, end - first, done - first), batches, strict=True):
            if not step % PACE_STEPS:
                device.keep_pace()
            _seed_step(device, int(default_rng([seed, step, 2]).integers(2**62)))
            for group in optimizer.param_groups:
                group["lr"] = learning_rate(settings, step / bounds[-1])
            network.train(step < (1 - settings.settling) * bounds[-1])
            loss = lesson.loss(network, batch)
            optimizer.zero_grad()
            scaler.scale(loss).backward()
            scaler.step(optimizer)
            scaler.update()
            follow(average, network, min(settings.averaging, step / (step + 5)))
            losses[step], done = loss.detach(), step + 1
            if checkpoint.is_due:
                checkpoint.save(
                    {name: part.state_dict() for name, part in parts.items()} | dict(losses=losses, done=done)
                )
        if not all(bool(weights.isfinite().all()) for weights in average.parameters()):
            checkpoint.discard()
            raise InputError("Training diverged. Lower this stage's learning_rate.")

    network.load_state_dict(average.state_dict())
    network.eval()
    return _curve(losses.cpu().numpy())


def learning_rate(settings: Schedule, position: float) -> float:
    peak = settings.learning_rate
    if settings.schedule == "constant":
        return peak
    if position < WARM_UP_SHARE:
        return peak * (0.04 + 0.96 * position / WARM_UP_SHARE)
    return peak * (1 + math.cos(math.pi * (position - WARM_UP_SHARE) / (1 - WARM_UP_SHARE))) / 2


def epoch_order(step: int, size: int, seed: int) -> int:
    """The item that a step takes, when each epoch visits every item once."""
    return int(default_rng([seed, step // size, 3]).permutation(size)[step % size])


def _optimizer(network: Network, settings: Schedule, device: Device) -> torch.optim.Optimizer:
    rate, momentum = settings.learning_rate, settings.momentum
    if settings.optimizer == "muon":
        return Muon(network.parameters(), rate, momentum, device.precision)
    if settings.optimizer == "sgd":
        return torch.optim.SGD(network.parameters(), rate, momentum)
    kind = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
    return kind(network.parameters(), rate, betas=(momentum, 0.999), fused=True)


def _seed_step(device: Device, seed: int) -> None:
    (torch.cuda.manual_seed if device.is_gpu else torch.default_generator.manual_seed)(seed)


@torch.no_grad()
def follow(average: Network, network: Network, inertia: float) -> None:
    slow, fast = (
        [tensor for tensor in (*module.parameters(), *module.buffers()) if tensor.is_floating_point()]
        for module in (average, network)
    )
    torch._foreach_lerp_(slow, fast, 1 - inertia)


def _curve(losses: np.ndarray) -> list[Record]:
    stretches = np.array_split(np.arange(len(losses)), min(CURVE_POINTS, len(losses)))
    return [{"step": int(steps[-1]) + 1, "loss": float(losses[steps].mean())} for steps in stretches]
