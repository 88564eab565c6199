from wiring import job

from milcam.study.sequences import load_sequences
from milcam.track.arrays import save_array
from milcam.track.inputs import place_points

with job(snakemake) as (inputs, outputs, params):
    save_array(outputs.points, place_points(load_sequences(snakemake.config)[snakemake.wildcards.name]))
