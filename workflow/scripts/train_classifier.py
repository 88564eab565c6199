from torch_wiring import checkpoint_of, device_of, finish_training
from wiring import job

from milcam.io.packs import Tiles
from milcam.settings.stages import Classifier
from milcam.stages.classifier import train_classifier

with job(snakemake) as (inputs, outputs, params):
    device = device_of(snakemake)
    tiles, checkpoint = Tiles(inputs.index, inputs.pixels), checkpoint_of(snakemake, device)
    network, curve = train_classifier(
        tiles, inputs.weights or None, Classifier(**params.settings), params.seed, device, checkpoint
    )
    finish_training(outputs, network, curve, device, checkpoint)
