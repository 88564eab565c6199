import numpy as np
from torch_wiring import checkpoint_of, device_of
from wiring import job

from milcam.settings.tracking import Descriptors
from milcam.track.arrays import Stored
from milcam.track.auto_encoder import auto_encoder_maps
from milcam.track.features import transformer_maps, write_features

with job(snakemake) as (inputs, outputs, params):
    settings, device, frames = Descriptors(**params.settings), device_of(snakemake), Stored(inputs.frames)
    if inputs.points:
        checkpoint = checkpoint_of(snakemake, device)
        describer = auto_encoder_maps(frames, np.load(inputs.points), settings, params.seed, device, checkpoint)
    else:
        describer = transformer_maps(settings, len(frames), inputs.weights or None, params.seed, device)
    write_features(frames, Stored(inputs.labels), describer, settings.dimensions, device, outputs)
    if inputs.points:
        checkpoint.discard()
