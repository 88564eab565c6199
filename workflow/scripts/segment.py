from torch_wiring import device_of
from wiring import job

from milcam.io.packs import Site
from milcam.nets.network import load_network
from milcam.scoring.score_maps import write_segmentation
from milcam.study.manifest import load_study

with job(snakemake) as (inputs, outputs, params):
    device = device_of(snakemake)
    samples = load_study(snakemake.config).shard("all", snakemake.wildcards.shard)
    write_segmentation(load_network(inputs.unet), samples, Site.load(inputs.index).scale, device, outputs.maps)
