"""A real one-node Slurm with a fake GPU, in a network namespace that has loopback only. Needs root."""

import os
import signal
import socket
import stat
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

# Snakemake's job step drops SLURM_CONF before it calls srun, so the file must be at the usual place.
SYSTEM_CONFIG = Path("/etc/slurm/slurm.conf")


def _settings(state, host):
    return dict(
        ClusterName="milcam",
        SlurmctldHost=f"{host}(127.0.0.1)",
        SlurmUser="root",
        AuthType="auth/munge",
        AuthInfo=f"socket={state}/munge.socket",
        StateSaveLocation=state,
        SlurmdSpoolDir=state / "spool",
        SlurmctldPidFile=state / "controller.pid",
        SlurmdPidFile=state / "node.pid",
        JobCompType="jobcomp/filetxt",
        JobCompLoc=state / "finished.txt",
        ProctrackType="proctrack/linuxproc",
        TaskPlugin="task/none",
        MailProg="/bin/true",
        SelectType="select/cons_tres",
        SelectTypeParameters="CR_Core_Memory",
        JobAcctGatherType="jobacct_gather/linux",
        JobAcctGatherFrequency="task=1",
        JobAcctGatherParams="OverMemoryKill",
        SchedulerParameters="batch_sched_delay=0",
        SlurmdParameters="config_overrides",
        ReturnToService=2,
        MinJobAge=3600,
        GresTypes="gpu",
        NodeName=f"{host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000 Gres=gpu:a100:1",
        PartitionName=f"all Nodes={host} Default=YES MaxTime=1-0 State=UP",
    )


@contextmanager
def one_node_slurm(state):
    """Yield the words that run a command inside the cluster's namespace."""
    if SYSTEM_CONFIG.exists():
        raise RuntimeError(f"{SYSTEM_CONFIG} exists. Run this test on a machine that is not part of a cluster.")
    namespace, host = f"milcam-{os.getpid()}", socket.gethostname().partition(".")[0]
    inside = ["nsenter", f"--net=/run/netns/{namespace}"]
    (state / "slurm.conf").write_text("".join(f"{key}={value}\n" for key, value in _settings(state, host).items()))
    (state / "gres.conf").write_text(f"Name=gpu Type=a100 File={state}/gpu\n")
    os.mknod(state / "gpu", stat.S_IFCHR | 0o600, os.stat(os.devnull).st_rdev)
    subprocess.run(["mungekey", "--create", f"--keyfile={state}/key"], check=True)
    munge = {"key-file": "key", "socket": "munge.socket", "pid-file": "munge.pid", "seed-file": "seed"}

    with ExitStack() as stack:
        subprocess.run(["ip", "netns", "add", namespace], check=True)
        stack.callback(subprocess.run, ["ip", "netns", "delete", namespace])
        subprocess.run([*inside, "ip", "link", "set", "lo", "up"], check=True)
        # Without a second address, name lookups that ask for a configured interface fail.
        subprocess.run([*inside, "ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
        SYSTEM_CONFIG.unlink(missing_ok=True)  # a dead link, left by a killed run
        SYSTEM_CONFIG.symlink_to(state / "slurm.conf")
        stack.callback(SYSTEM_CONFIG.unlink)
        for daemon in (
            ["munged", "--foreground", "--force", *(f"--{option}={state / name}" for option, name in munge.items())],
            ["slurmctld", "-D"],
            ["slurmd", "-D"],
        ):
            log = stack.enter_context((state / f"{daemon[0]}.log").open("w"))
            environment = os.environ | {"SLURM_CONF": str(state / "slurm.conf")}
            stack.callback(_stop, subprocess.Popen([*inside, *daemon], stdout=log, stderr=log, env=environment))
            time.sleep(1)
        for _ in range(30):
            if subprocess.run([*inside, "sinfo", "-ho", "%t"], capture_output=True, text=True).stdout.strip() == "idle":
                break
            time.sleep(1)
        else:
            raise RuntimeError(f"Slurm did not start. Its logs are in {state}.")
        yield inside


def _stop(process):
    process.send_signal(signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        process.wait(10)
    process.kill()
