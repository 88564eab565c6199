import numpy as np
from wiring import job

from milcam.settings.tracking import Tracking
from milcam.track.arrays import save_array
from milcam.track.rounds import Tracker

with job(snakemake) as (inputs, outputs, params):
    tracker = Tracker.load(inputs, Tracking(**params.settings), 0, snakemake.threads)
    save_array(outputs.tracked, tracker.tracked(np.load(inputs.chances), np.load(inputs.embedded)))
