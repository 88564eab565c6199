from wiring import job

from milcam.io.files import write_json
from milcam.study.checks import find_problems
from milcam.study.manifest import into_shards
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    study = frozen.STUDY.read()
    samples = into_shards(study.samples, params.shards)[int(snakemake.wildcards.shard)]
    write_json(outputs.problems, find_problems(study, samples, snakemake.threads))
