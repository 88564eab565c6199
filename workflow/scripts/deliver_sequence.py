from pathlib import Path

from wiring import job

from milcam.io.frames import Frames
from milcam.track.delivery import deliver

with job(snakemake) as (inputs, outputs, params):
    deliver(Frames(Path(params.frames)), inputs.masks, outputs.folder)
