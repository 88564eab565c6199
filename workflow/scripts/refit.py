import numpy as np
from wiring import job

from milcam.io.files import write_json
from milcam.settings.tracking import Tracking
from milcam.track.arrays import save_array
from milcam.track.rounds import Tracker

with job(snakemake) as (inputs, outputs, params):
    tracker = Tracker.load(inputs, Tracking(**params.settings), params.seed, snakemake.threads)
    chances, tracked, rounds = tracker.refitted(np.load(inputs.chances), np.load(inputs.tracked))
    save_array(outputs.chances, chances)
    save_array(outputs.tracked, tracked)
    write_json(outputs.rounds, {"rounds": rounds})
