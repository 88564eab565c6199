# Which images and model `predict` works on. The model is no input file, or a stale one would be retrained.

from milcam.io.model import read_description
from milcam.settings.config import Settings
from milcam.settings.predict import Measuring
from milcam.study.season import load_season, read_traced_lengths

PREDICT = SETTINGS.predict
FAILURES = Path("results", "predict", "failures.tsv")


@from_manifest(frozen.SEASON)
def season():
    loaded = load_season(SETTINGS)
    model_digest(None)
    return loaded


@from_manifest(frozen.TRACED_LENGTHS)
def traced_lengths():
    return read_traced_lengths(SETTINGS.traced_lengths, season().samples) if SETTINGS.traced_lengths else ("", {})


@cache
def season_shards():
    return into_shards(season().samples)


def prediction_shards(wildcards):
    return expand("results/stages/predict/records-{shard}.json", shard=range(len(season_shards())))


@cache
@plainly
def model_description():
    return read_description(SETTINGS.model)


def model_digest(wildcards):
    return hashlib.sha256(repr(model_description()).encode()).hexdigest()


def season_digest(wildcards):
    return str(SETTINGS.images), season().digest(season_shards()[int(wildcards.shard)], "name", "details")


def measuring_settings():
    return {key: PREDICT.plain()[key] for key in Measuring.model_fields}


def traced_lengths_digest(wildcards):
    return hashlib.sha256(repr(traced_lengths()).encode()).hexdigest()


def prediction_job(wildcards):
    trained = model_description()["settings"]["classifier"]
    recipe = Settings(device=SETTINGS.device, classifier={key: trained[key] for key in Backbone.model_fields})
    return sizing.for_inference(season_shards()[int(wildcards.shard)], recipe)


def season_job(wildcards):
    return sizing.Need(1500 + len(season().samples) / 20, len(season().samples) / 300)


def mention_failures():
    if "predict" in workflow.dag_settings.targets and FAILURES.exists() and (failed := read_table(FAILURES)):
        logger.warning(f"milcam: {len(failed)} of the images could not be read. {FAILURES} lists them.")


onsuccess:
    mention_failures()
