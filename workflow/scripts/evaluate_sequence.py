import numpy as np
from wiring import job

from milcam.io.archives import open_archives
from milcam.io.files import read_json, write_json
from milcam.track.evaluation import evaluate_sequence
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    sequence, labels = frozen.SEQUENCES.read()[snakemake.wildcards.name], np.load(inputs.labels, mmap_mode="r")
    stages = {
        "object_model": np.load(inputs.first_chances) >= params.least_chance,
        "paths": np.load(inputs.first_tracked),
        "rounds": np.load(inputs.tracked),
    }
    with open_archives([inputs.masks]) as masks:
        evaluation = evaluate_sequence(sequence, labels, np.load(inputs.points), stages, masks)
    write_json(outputs.evaluation, evaluation | read_json(inputs.rounds))
