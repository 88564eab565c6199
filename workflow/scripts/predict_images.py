from pathlib import Path

from wiring import job

from milcam.io.files import write_json
from milcam.predict.batch import predict_images
from milcam.predict.store import Store
from milcam.settings.predict import Measuring
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    config, store = frozen.SETTINGS.read(), Store(Path("results/stages/predict/store"), params.model + params.analysis)
    samples = frozen.SEASON.read().shard("all", snakemake.wildcards.shard)
    records = predict_images(
        config.model, samples, store, Measuring(**params.settings), config.device, snakemake.threads
    )
    write_json(outputs.records, records)
