from datetime import datetime
from pathlib import Path

from wiring import job

from milcam.io.files import write_json, write_text
from milcam.predict.batch import Recipe, predict_images
from milcam.predict.store import Store
from milcam.settings.predict import Measuring
from milcam.settings.stages import Crf
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    model, shard = frozen.SETTINGS.read().model, snakemake.wildcards.shard
    crf, settings, store = Crf(**params.crf), Measuring(**params.settings), Store(Path(params.store))
    recipe = Recipe(model, crf, params.device, settings, store, params.model + params.segmenter, params.measurer)
    records = predict_images(recipe, frozen.SEASON.read().shard("all", shard), snakemake.threads, outputs.results)
    write_json(outputs.records, records)
    if any("error" in record or "mask_error" in record for record in records):
        write_text(outputs.records.with_name(f"failed-{shard}.txt"), datetime.now().isoformat())
