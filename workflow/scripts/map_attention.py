from functools import partial

from torch import manual_seed
from torch_wiring import device_of
from wiring import job

from milcam.compare.attention import attention_scorer
from milcam.compare.methods import ATTENTION, MIL_CAM
from milcam.io.packs import Site
from milcam.nets.network import load_network
from milcam.nets.sight import Sight
from milcam.scoring.score_maps import write_maps
from milcam.settings.compare import Attention
from milcam.settings.stages import Features
from milcam.stages.milcam import LinearModel
from milcam.stages.pseudo_labels import attention_maps
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    network, device, key = load_network(inputs.classifier), device_of(snakemake), snakemake.wildcards.method
    sight = Sight(network, Features(level=params.level, untaught=False), None, device)
    manual_seed(params.seed)
    scorer = (
        partial(attention_maps, sight, LinearModel.load(inputs.model), device=device)
        if key == MIL_CAM
        else attention_scorer(ATTENTION[key].load(), network, Attention(**params.settings), device)
    )
    samples = frozen.STUDY.read().shard("test", snakemake.wildcards.shard)
    write_maps({(key,): scorer}, samples, Site.load(inputs.index).scale, snakemake.threads, outputs.maps)
