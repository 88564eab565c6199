from pathlib import Path

from wiring import job

from milcam.io.files import write_json
from milcam.predict.batch import predict_images
from milcam.predict.store import Store
from milcam.study.season import load_season

with job(snakemake) as (inputs, outputs, params):
    config, store = snakemake.config, Store(Path("results/stages/predict/store"), params.model + params.analysis)
    samples = load_season(config).shard("all", snakemake.wildcards.shard)
    records = predict_images(
        Path(config["model"]), samples, store, params.settings, config["device"], snakemake.threads
    )
    write_json(outputs.records, records)
