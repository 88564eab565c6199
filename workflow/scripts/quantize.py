from wiring import job

from milcam.io.packs import Tiles
from milcam.nets.network import load_network
from milcam.nets.quantize import write_cpu_graph

with job(snakemake) as (inputs, outputs, params):
    write_cpu_graph(load_network(inputs.unet), Tiles(inputs.index, inputs.pixels), snakemake.threads, outputs.cpu_graph)
