from functools import partial

from torch_wiring import device_of
from wiring import job

from milcam.io.packs import Site
from milcam.nets.engine import Engine
from milcam.nets.network import load_network
from milcam.nets.sight import Sight
from milcam.scoring.score_maps import write_maps
from milcam.settings.stages import Features
from milcam.stages.milcam import LinearModel
from milcam.stages.pseudo_labels import classifier_and_attention_maps
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    request = frozen.SETTINGS.read().device
    engine = Engine(inputs.unet, inputs.cpu_graph, request, params.mixed_precision, snakemake.threads)
    scorers = {("unet",): engine.scorer}
    if inputs.classifier:
        device, model = device_of(snakemake), LinearModel.load(inputs.model)
        sight = Sight(load_network(inputs.classifier), Features(**params.features), inputs.weights or None, device)
        scorers["classifier", "milcam"] = partial(classifier_and_attention_maps, sight, model, device=device)
    samples = frozen.STUDY.read().shard("scored", snakemake.wildcards.shard)
    write_maps(scorers, samples, Site.load(inputs.index).scale, snakemake.threads, outputs.maps)
