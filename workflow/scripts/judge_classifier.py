from torch_wiring import device_of
from wiring import job

from milcam.io.files import write_json
from milcam.io.packs import Site
from milcam.nets.network import load_network
from milcam.settings.stages import Tiling
from milcam.stages.held_out import judge_whole_bags
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    network, scale = load_network(inputs.classifier), Site.load(inputs.index).scale
    bags = judge_whole_bags(network, frozen.STUDY.read(), scale, Tiling(**params.tiling), device_of(snakemake))
    write_json(outputs.bags, {"bags": bags})
