from wiring import job

from milcam.settings.tracking import Tracking
from milcam.track.arrays import Stored
from milcam.track.cutting import write_superpixels
from milcam.track.frames import Frames
from milcam.track.inputs import pack_frames
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    sequence, settings = frozen.SEQUENCES.read()[snakemake.wildcards.name], Tracking(**params.settings)
    pack_frames(Frames(sequence.frames), settings.frames.most_pixels, outputs.frames)
    write_superpixels(Stored(outputs.frames), settings.superpixels, snakemake.threads, outputs)
