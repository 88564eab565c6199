from torch_wiring import device_of
from wiring import job

from milcam.io.packs import Tiles
from milcam.nets.network import load_network
from milcam.nets.sight import Sight
from milcam.settings.stages import Features
from milcam.stages.features import bag_candidates

with job(snakemake) as (inputs, outputs, params):
    device = device_of(snakemake)
    tiles = Tiles(inputs.index, inputs.pixels)
    settings = Features(**params.settings)
    sight = Sight(load_network(inputs.classifier), settings, inputs.weights or None, device)
    bag_candidates(sight, tiles, tiles.for_classifier, settings, params.seed, device).save(outputs.candidates)
