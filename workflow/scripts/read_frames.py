from wiring import job

from milcam.study.sequences import load_sequences
from milcam.track.frames import Frames
from milcam.track.inputs import pack_frames

with job(snakemake) as (inputs, outputs, params):
    sequence = load_sequences(snakemake.config)[snakemake.wildcards.name]
    pack_frames(Frames(sequence.frames), params.settings["most_pixels"], outputs.frames)
