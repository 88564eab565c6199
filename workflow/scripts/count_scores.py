from wiring import job

from milcam.io.archives import Archives, open_archives
from milcam.io.files import write_json
from milcam.scoring.evaluation import Results
from milcam.scoring.thresholds import count_scores
from milcam.stages.evaluation import FPR_METHODS
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    study = frozen.STUDY.read()
    samples = study.shard("scored", snakemake.wildcards.shard)
    with open_archives([inputs.maps]) as maps:
        tally = count_scores(study, samples, Results(maps, Archives([])), FPR_METHODS, snakemake.threads)
    write_json(outputs.tally, tally)
