from wiring import job

from milcam.settings.tracking import Tracking
from milcam.track.rounds import Tracker

with job(snakemake) as (inputs, outputs, params):
    Tracker(inputs, Tracking(**params.settings), params.seed, snakemake.threads).tracks().save(outputs.tracks)
