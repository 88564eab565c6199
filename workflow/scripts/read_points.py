from wiring import job

from milcam.track.arrays import save_array
from milcam.track.inputs import place_points
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    save_array(outputs.points, place_points(frozen.SEQUENCES.read()[snakemake.wildcards.name]))
