import numpy as np
from torch_wiring import checkpoint_of, device_of
from wiring import job

from milcam.settings.tracking import Descriptors
from milcam.track.arrays import save_array
from milcam.track.auto_encoder import auto_encoder_maps
from milcam.track.features import describe_superpixels, transformer_maps
from milcam.track.superpixels import Superpixels

with job(snakemake) as (inputs, outputs, params):
    settings = Descriptors(**params.settings)
    device, frames = device_of(snakemake), np.load(inputs.frames, mmap_mode="r")
    superpixels, checkpoint = Superpixels.load(inputs.labels, inputs.superpixels), checkpoint_of(snakemake, device)
    if inputs.points:
        describer = auto_encoder_maps(frames, np.load(inputs.points), settings, params.seed, device, checkpoint)
    else:
        describer = transformer_maps(settings, inputs.weights or None, params.seed, device)
    save_array(outputs.features, describe_superpixels(frames, superpixels, describer, settings.dimensions, device))
    checkpoint.discard()
