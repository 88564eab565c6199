"""PyTorch's answers about a GPU are mocked here, with its own messages. None of this runs on one."""

from types import SimpleNamespace

import pytest
import torch

from milcam.errors import InputError
from milcam.nets import gpus, weights
from milcam.nets.device import choose_device

OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12020). Please update your GPU driver"
NO_KERNEL = "CUDA error: no kernel image is available for execution on the device\nCompile with ..."


@pytest.fixture
def machine(monkeypatch, tmp_path):
    def set_up(error, card=None, cuda="13.0", **variables):
        def fail(*arguments, **options):
            raise RuntimeError(error)

        for name in (*gpus.SLURM_VARIABLES, "CUDA_VISIBLE_DEVICES"):
            monkeypatch.delenv(name, raising=False)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        properties = card and SimpleNamespace(name=card[0], major=card[1], minor=0)
        monkeypatch.setattr(gpus, "DRIVER_FILES", (tmp_path,))
        monkeypatch.setattr(torch, "ones", fail)
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(card))
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "compute_120"] * bool(card))
        monkeypatch.setattr(torch.cuda, "get_device_properties", (lambda index: properties) if card else fail)

    return set_up


@pytest.mark.parametrize(
    ("state", "message", "innocent"),
    [
        ({"error": OLD_DRIVER}, "There is a GPU.* driver is too old.* older_gpu=true", "leaves out"),
        ({"error": OLD_DRIVER, "cuda": "12.6"}, "Update the driver", "older_gpu"),
        ({"error": NO_KERNEL, "card": ("Tesla V100", 7)}, "leaves out the Tesla V100.* older_gpu=true", "driver is"),
        ({"error": NO_KERNEL, "card": ("Next", 15)}, "Install a newer build", "driver"),
        ({"error": "CUDA error: out of memory", "card": ("A100", 8)}, "out of memory", "driver"),
        ({"error": "No CUDA GPUs are available", "SLURM_JOB_GPUS": "0"}, "Slurm gave.* No CUDA GPUs", "driver"),
        ({"error": "not compiled", "cuda": None, "SLURM_JOB_GPUS": "0"}, "for the CPU alone", "driver"),
    ],
)
def test_a_gpu_that_cannot_be_used_stops_the_job_with_its_own_cause(machine, state, message, innocent):
    machine(**state)
    with pytest.raises(InputError, match=message) as raised:
        choose_device("auto")
    assert innocent not in str(raised.value)
    assert not choose_device("cpu").is_gpu


@pytest.mark.parametrize(
    "state",
    [
        {"error": "not compiled", "cuda": None},
        {"error": "Found no NVIDIA driver on your system."},
        {"error": OLD_DRIVER, "CUDA_VISIBLE_DEVICES": ""},
    ],
)
def test_with_no_gpu_to_use_the_cpu_serves(machine, state):
    machine(**state)
    assert not choose_device("auto").is_gpu


def test_weights_come_from_timms_repository_at_a_fixed_revision(monkeypatch, tmp_path):
    def download(repository, name, revision):
        (tmp_path / name).write_text(f"{repository} {len(revision)}")
        return tmp_path / name

    monkeypatch.setattr(weights, "hf_hub_download", download)
    weights.fetch_weights("resnet34", tmp_path / "own")
    assert (tmp_path / "own").read_text() == "timm/resnet34.a1_in1k 40"
    with pytest.raises(InputError, match=r"Name one of resnet34\.a1_in1k"):
        weights.fetch_weights("resnet34.best", tmp_path / "own")
