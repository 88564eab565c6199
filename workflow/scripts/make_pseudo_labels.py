from torch_wiring import device_of
from wiring import job

from milcam.io.packs import Tiles
from milcam.nets.network import load_network
from milcam.nets.sight import Sight
from milcam.settings.stages import Features, PseudoLabels
from milcam.stages.milcam import LinearModel
from milcam.stages.pseudo_labels import write_pseudo_labels

with job(snakemake) as (inputs, outputs, params):
    device = device_of(snakemake)
    sight = Sight(load_network(inputs.classifier), Features(**params.features), inputs.weights or None, device)
    model, tiles = LinearModel.load(inputs.model), Tiles(inputs.index, inputs.pixels)
    write_pseudo_labels(sight, model, tiles, PseudoLabels(**params.settings), device, outputs.labels)
