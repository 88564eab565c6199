from wiring import job

from milcam.settings.tracking import Tracking
from milcam.track.arrays import save_array
from milcam.track.rounds import Tracker

with job(snakemake) as (inputs, outputs, params):
    tracker = Tracker.load(inputs, Tracking(**params.settings), params.seed, snakemake.threads)
    save_array(outputs.chances, tracker.chances())
