import numpy as np
from wiring import job

from milcam.settings.tracking import Slic
from milcam.track.superpixels import write_superpixels

with job(snakemake) as (inputs, outputs, params):
    frames = np.load(inputs.frames, mmap_mode="r")
    write_superpixels(frames, Slic(**params.settings), snakemake.threads, outputs.labels, outputs.superpixels)
