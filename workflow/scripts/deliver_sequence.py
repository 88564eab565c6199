from pathlib import Path

from wiring import job

from milcam.track.delivery import deliver
from milcam.track.frames import Frames

with job(snakemake) as (inputs, outputs, params):
    deliver(Frames(Path(params.frames)), inputs.masks, outputs.folder)
