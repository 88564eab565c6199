from wiring import job

from milcam.io.files import write_json
from milcam.io.packs import Tiles
from milcam.nets.engine import Engine
from milcam.stages.leniency import delivered_point

with job(snakemake) as (inputs, outputs, params):
    engine = Engine(inputs.unet, inputs.cpu_graph, "cpu", mixed_precision=False, threads=snakemake.threads)
    tiles, season = Tiles(inputs.index, inputs.pixels), Tiles(*inputs.season)
    write_json(outputs.choice, delivered_point(engine.scorer, tiles, season, params.false_cost))
