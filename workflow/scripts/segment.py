from wiring import job

from milcam.io.packs import Site
from milcam.nets.engine import Engine
from milcam.stages.crf import write_scores
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    engine = Engine(inputs.unet, inputs.cpu_graph, frozen.SETTINGS.read().device, params.mixed_precision, threads=1)
    samples = frozen.STUDY.read().shard("all", snakemake.wildcards.shard)
    write_scores(engine, samples, Site.load(inputs.index).scale, snakemake.threads, outputs.maps)
