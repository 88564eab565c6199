from torch import manual_seed
from torch_wiring import device_of
from wiring import job

from milcam.compare.attention import attention_scorer, refit_bag_head
from milcam.compare.methods import ATTENTION
from milcam.io.packs import Tiles
from milcam.nets.network import load_network
from milcam.scoring.score_maps import write_maps
from milcam.settings.compare import Attention
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    device, key = device_of(snakemake), snakemake.wildcards.method
    network, tiles = load_network(inputs.classifier), Tiles(inputs.index, inputs.pixels)
    if network.architecture.decoder:
        refit_bag_head(network, tiles, device)
    manual_seed(params.seed)
    scorer = attention_scorer(ATTENTION[key].load(), network, Attention(**params.settings), device)
    samples = frozen.STUDY.read().shard("test", snakemake.wildcards.shard)
    write_maps({(key,): scorer}, samples, tiles.site.scale, snakemake.threads, outputs.maps)
