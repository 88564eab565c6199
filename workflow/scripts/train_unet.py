from torch_wiring import checkpoint_of, device_of, finish_training
from wiring import job

from milcam.io.packs import Tiles
from milcam.nets.network import load_network, new_network
from milcam.settings.stages import Backbone, Features, Milcam, Unet
from milcam.stages.teacher import Teacher
from milcam.stages.unet import train_unet

with job(snakemake) as (inputs, outputs, params):
    device = device_of(snakemake)
    tiles, checkpoint = Tiles(inputs.index, inputs.pixels), checkpoint_of(snakemake, device)
    network = (
        new_network(Backbone(**params.fresh["backbone"]), inputs.start or None, params.seed)
        if params.fresh
        else load_network(inputs.start)
    )
    settings, relabel = Unet(**params.settings), None
    if params.teacher:
        milcam = Features(**params.teacher["features"]), Milcam(**params.teacher["milcam"])
        relabel = Teacher(tiles, Tiles(*inputs.season), inputs.weights or None, *milcam, settings, device).relabel
    curve = train_unet(
        network, tiles, inputs.labels, settings, params.supervision, params.seed, device, checkpoint, relabel
    )
    finish_training(outputs, network, curve, device, checkpoint)
