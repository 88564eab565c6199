from numpy.random import default_rng
from wiring import job

from milcam.settings.stages import Bags
from milcam.stages.bags import Instances, sample_bags

with job(snakemake) as (inputs, outputs, params):
    candidates = Instances.load(inputs.candidates)
    sample_bags(candidates, Bags(**params.settings).per_level, default_rng(params.seed)).save(outputs.bags)
