from pathlib import Path

from wiring import job

from milcam.io.archives import open_archives
from milcam.predict.exports import write_files
from milcam.predict.results import Results
from milcam.predict.store import Store
from milcam.predict.tables import read_records
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    samples, settings, store = frozen.SEASON.read().samples, frozen.SETTINGS.read().predict, Store(Path(params.store))
    with open_archives(inputs.results) as archives:
        records, results = read_records(inputs.records), Results(archives)
        write_files(samples, records, results, store, settings, outputs.folder, snakemake.threads)
