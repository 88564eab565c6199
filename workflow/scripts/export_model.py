from dataclasses import asdict

from wiring import job

from milcam.io.files import read_json
from milcam.io.model import write_model
from milcam.io.packs import Tiles
from milcam.predict.familiarity import training_looks

with job(snakemake) as (inputs, outputs, params):
    crf = params.settings["crf"] | (read_json(*inputs.calibration) if inputs.calibration else {})
    tiles = Tiles(inputs.index, inputs.pixels)
    description = {
        "site": asdict(tiles.site),
        "settings": params.settings | {"crf": crf},
        "training_looks": training_looks(tiles),
    }
    write_model(outputs.description.parent, inputs.unet, inputs.cpu_graph, description)
