#!/usr/bin/env bash
# Installs Slurm, conda, and a host environment that has only Snakemake and its Slurm plugin, under .cluster/.
set -euo pipefail
cd "$(dirname "$0")/../.."

if ! command -v slurmctld >/dev/null || ! command -v ip >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        slurmctld slurmd slurm-client munge iproute2
fi
if ! command -v conda >/dev/null && [ ! -x .cluster/conda/bin/conda ]; then
    micromamba create --yes --quiet --prefix "$PWD/.cluster/conda" --channel conda-forge conda
fi
if [ ! -x .cluster/host/bin/snakemake ]; then
    python3 -m venv .cluster/host
    .cluster/host/bin/pip install --quiet --constraint constraints.txt snakemake snakemake-executor-plugin-slurm
fi
