from wiring import job

from milcam.settings.tracking import FrameSize
from milcam.track.frames import Frames
from milcam.track.inputs import pack_frames
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    sequence = frozen.SEQUENCES.read()[snakemake.wildcards.name]
    pack_frames(Frames(sequence.frames), FrameSize(**params.settings).most_pixels, outputs.frames)
