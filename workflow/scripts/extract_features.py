from torch_wiring import device_of
from wiring import job

from milcam.io.packs import Tiles
from milcam.nets.network import load_network
from milcam.settings.stages import Features
from milcam.stages.features import extract_features

with job(snakemake) as (inputs, outputs, params):
    device = device_of(snakemake)
    tiles = Tiles(inputs.index, inputs.pixels)
    extract_features(
        load_network(inputs.classifier), tiles, Features(**params.settings), params.seed, device, outputs.candidates
    )
