from wiring import job

from milcam.io.files import write_json
from milcam.study.checks import find_problems
from milcam.study.manifest import into_shards, load_study

with job(snakemake) as (inputs, outputs, params):
    study = load_study(snakemake.config)
    samples = into_shards(study.samples, params.shards)[int(snakemake.wildcards.shard)]
    write_json(outputs.problems, find_problems(study, samples, snakemake.threads))
