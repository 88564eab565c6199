from torch_wiring import checkpoint_of, device_of, finish_training
from wiring import job

from milcam.io.packs import Tiles
from milcam.nets.network import load_network, new_network
from milcam.settings.stages import Backbone, Unet
from milcam.stages.unet import train_unet

with job(snakemake) as (inputs, outputs, params):
    device = device_of(snakemake)
    tiles, checkpoint = Tiles(inputs.index, inputs.pixels), checkpoint_of(snakemake, device)
    network = (
        new_network(Backbone(**params.fresh["backbone"]), inputs.start or None, params.seed)
        if params.fresh
        else load_network(inputs.start)
    )
    curve = train_unet(
        network, tiles, inputs.labels, Unet(**params.settings), params.supervision, params.seed, device, checkpoint
    )
    finish_training(outputs, network, curve, device, checkpoint)
