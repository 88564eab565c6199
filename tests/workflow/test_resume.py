import os
import signal
import subprocess
import time

import pytest
from support import command, run


@pytest.mark.parametrize("stage", ["classifier", "unet"])
def test_training_killed_outright_ends_with_the_weights_of_an_uninterrupted_run(trained_copy, stage):
    weights = trained_copy / f"results/stages/{stage}/main/network.safetensors"
    uninterrupted = weights.read_bytes()
    weights.unlink()
    eager = command(trained_copy, stage, config=["checkpoint_seconds=0.1"])
    process = subprocess.Popen(eager, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
    while not list(trained_copy.glob("results/checkpoints/*/main/state-*")):
        assert process.poll() is None, "it ended before any checkpoint"
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert not weights.exists()

    run(trained_copy, "--unlock")
    assert "Resuming after step" in run(trained_copy, stage)
    assert weights.read_bytes() == uninterrupted
    assert not list(trained_copy.glob("results/checkpoints/*/*"))
