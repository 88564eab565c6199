from wiring import job

from milcam.io.model import export_model
from milcam.io.packs import Site

with job(snakemake) as (inputs, outputs, params):
    export_model(inputs.unet, Site.load(inputs.index), params.settings, outputs.weights, outputs.description)
