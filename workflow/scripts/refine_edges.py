import numpy as np
from wiring import job

from milcam.study.sequences import load_sequences
from milcam.track.edges import write_masks
from milcam.track.frames import Frames
from milcam.track.superpixels import Superpixels

with job(snakemake) as (inputs, outputs, params):
    frames = Frames(load_sequences(snakemake.config)[snakemake.wildcards.name].frames)
    superpixels, chances = Superpixels.load(inputs.labels, inputs.superpixels), np.load(inputs.chances)
    write_masks(
        frames, superpixels, chances, np.load(inputs.tracked), params.settings, snakemake.threads, outputs.masks
    )
