from wiring import job

from milcam.nets.weights import fetch_weights

with job(snakemake) as (inputs, outputs, params):
    fetch_weights(snakemake.wildcards.encoder, outputs.weights)
