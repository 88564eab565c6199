from datetime import datetime
from pathlib import Path

from wiring import job

from milcam.io.files import write_json, write_text
from milcam.predict.batch import Recipe, predict_images
from milcam.predict.store import Store
from milcam.settings.predict import Measuring
from milcam.settings.stages import Crf
from milcam.study.manifest import into_shards
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    model, shard = frozen.SETTINGS.read().model, snakemake.wildcards.shard
    crf, settings, store = Crf(**params.crf), Measuring(**params.settings), Store(Path(params.store))
    recipe = Recipe(model, crf, params.device, settings, store, params.model + params.segmenter, params.measurer)
    samples = into_shards(frozen.SEASON.read().samples, params.shards)[int(shard)]
    records = predict_images(recipe, samples, snakemake.threads, outputs.results)
    write_json(outputs.records, records)
    if any(record.get("is_unusable") is False or "mask_error" in record for record in records):
        write_text(outputs.records.with_name(f"failed-{shard}.txt"), datetime.now().isoformat())
