from pathlib import Path

from wiring import job

from milcam.io.archives import open_archives
from milcam.io.files import write_json
from milcam.predict.results import Results
from milcam.predict.store import Store
from milcam.settings.predict import Measuring
from milcam.settings.turnover import Turnover
from milcam.turnover.batch import Follower
from milcam.turnover.visits import GivenMasks, PredictedMasks
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params), open_archives(inputs.results) as archives:
    masks = PredictedMasks(Results(archives)) if inputs.results else GivenMasks()
    settings, measuring = Turnover(**params.settings), Measuring(**params.measuring)
    follower = Follower(masks, settings, measuring, Store(Path(params.store)), params.code)
    windows = frozen.SERIES.read()[int(snakemake.wildcards.shard)]
    write_json(outputs.records, follower.follow_windows(windows, outputs.pictures))
