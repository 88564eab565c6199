import numpy as np
from wiring import job

from milcam.io.archives import open_archives
from milcam.io.files import write_json
from milcam.settings.tracking import Edges
from milcam.track.arrays import Stored
from milcam.track.delivery import deliver
from milcam.track.edges import write_masks
from milcam.track.evaluation import evaluate_sequence
from milcam.track.frames import Frames
from milcam.track.tracks import Tracks
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    sequence, settings = frozen.SEQUENCES.read()[snakemake.wildcards.name], Edges(**params.settings)
    frames, labels, tracks = Frames(sequence.frames), Stored(inputs.labels), Tracks.load(inputs.tracks)
    write_masks(frames, labels, Stored(inputs.maps), tracks, settings, snakemake.threads, outputs.masks)
    deliver(frames, outputs.masks, outputs.folder)
    with open_archives([outputs.masks]) as masks:
        write_json(
            outputs.evaluation, evaluate_sequence(sequence, frames, labels, np.load(inputs.points), tracks, masks)
        )
