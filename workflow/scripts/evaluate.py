from wiring import job

from milcam.io.files import read_json, write_json
from milcam.settings.stages import Evaluation
from milcam.stages.evaluation import gather_shards
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    shards, tallies = list(map(read_json, inputs.scores)), list(map(read_json, inputs.tallies))
    whole_bags = [bag for path in inputs.whole_bags for bag in read_json(path)["bags"]]
    fpr = Evaluation(**params.settings).fpr
    write_json(outputs.evaluation, gather_shards(frozen.STUDY.read(), shards, whole_bags, tallies, fpr))
