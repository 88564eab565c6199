from torch_wiring import device_of
from wiring import job

from milcam.io.packs import Tiles
from milcam.nets.network import load_network
from milcam.settings.stages import PseudoLabels
from milcam.stages.milcam import LinearModel
from milcam.stages.pseudo_labels import write_pseudo_labels

with job(snakemake) as (inputs, outputs, params):
    device = device_of(snakemake)
    network, model = load_network(inputs.classifier), LinearModel.load(inputs.model)
    tiles = Tiles(inputs.index, inputs.pixels)
    write_pseudo_labels(network, model, params.level, tiles, PseudoLabels(**params.settings), device, outputs.labels)
