from functools import partial

from torch_wiring import device_of
from wiring import job

from milcam.io.packs import Site
from milcam.nets.inference import score_images
from milcam.nets.network import load_network
from milcam.scoring.score_maps import classifier_maps, write_maps
from milcam.stages.milcam import LinearModel
from milcam.stages.pseudo_labels import attention_maps
from milcam.study.manifest import load_study

with job(snakemake) as (inputs, outputs, params):
    device = device_of(snakemake)
    scorers = {"unet": partial(score_images, load_network(inputs.unet), device=device)}
    if inputs.classifier:
        classifier, model = load_network(inputs.classifier), LinearModel.load(inputs.model)
        scorers["classifier"] = partial(classifier_maps, classifier, device=device)
        scorers["milcam"] = partial(attention_maps, classifier, model, params.level, device=device)
    samples = load_study(snakemake.config).shard("scored", snakemake.wildcards.shard)
    write_maps(scorers, samples, Site.load(inputs.index).scale, snakemake.threads, outputs.maps)
