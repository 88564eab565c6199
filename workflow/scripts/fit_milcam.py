from numpy.random import default_rng
from wiring import job

from milcam.io.files import write_json
from milcam.provenance import versions
from milcam.settings.stages import Milcam
from milcam.stages.bags import Instances
from milcam.stages.milcam import fit_milcam

with job(snakemake) as (inputs, outputs, params):
    model, curve = fit_milcam(Instances.load(inputs.bags), Milcam(**params.settings), default_rng(params.seed))
    model.save(outputs.model)
    write_json(outputs.training, {"device": "CPU", "versions": versions(), "curve": curve})
