from torch_wiring import checkpoint_of, device_of, finish_training
from wiring import job

from milcam.io.packs import Tiles
from milcam.nets.network import load_network
from milcam.settings.stages import Unet
from milcam.stages.relearning import relearn
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    device = device_of(snakemake)
    network, checkpoint = load_network(inputs.unet), checkpoint_of(snakemake, device)
    tiles, season, samples = Tiles(inputs.index, inputs.pixels), Tiles(*inputs.season), frozen.TEACHING.read()
    curve = relearn(network, tiles, season, samples, Unet(**params.settings), params.seed, device, checkpoint)
    finish_training(outputs, network, curve, device, checkpoint)
