from numpy.random import default_rng
from wiring import job

from milcam.compare.methods import BASELINES
from milcam.compare.superpixels import write_baseline_maps
from milcam.stages.bags import Instances
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    key, training = snakemake.wildcards.method, Instances.load(inputs.instances)
    samples = frozen.STUDY.read().shard("compared", snakemake.wildcards.shard)
    write_baseline_maps(
        BASELINES[key].load(), training, samples, inputs.described, key, default_rng(params.seed), outputs.maps
    )
