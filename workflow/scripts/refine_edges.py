import numpy as np
from wiring import job

from milcam.settings.tracking import Edges
from milcam.track.edges import write_masks
from milcam.track.frames import Frames
from milcam.track.superpixels import Superpixels
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    frames = Frames(frozen.SEQUENCES.read()[snakemake.wildcards.name].frames)
    superpixels, chances = Superpixels.load(inputs.labels, inputs.superpixels), np.load(inputs.chances)
    write_masks(
        frames,
        superpixels,
        chances,
        np.load(inputs.tracked),
        Edges(**params.settings),
        snakemake.threads,
        outputs.masks,
    )
