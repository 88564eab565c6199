# Which images and model `predict` works on. The model is no input file, or a stale one would be retrained.

from milcam.io.model import read_description
from milcam.predict.operating_point import applied_crf
from milcam.predict.places import described, pixel_size
from milcam.settings.config import Settings
from milcam.settings.predict import Measuring
from milcam.study.manifest import season_shard_count
from milcam.study.season import load_season
from milcam.study.tracings import read_traced_lengths

PREDICT = SETTINGS.predict
PREDICT_STORE = "results/stages/predict/store"


def digest_of(*parts):
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


@from_manifest(frozen.SEASON)
def season():
    loaded = load_season(SETTINGS)
    described(loaded.samples, PREDICT, SETTINGS.summary)
    return loaded


@from_manifest(frozen.TRACED_LENGTHS)
def traced_lengths():
    has_scale = any(pixel_size(sample, PREDICT) for sample in season().samples)
    return SETTINGS.traced_lengths and read_traced_lengths(SETTINGS.traced_lengths, season().samples, has_scale)


@cache
def season_shards():
    return into_shards(season().samples, season_shard_count(season().samples))


def prediction_shards(wildcards):
    return expand("results/stages/predict/records-{shard}.json", shard=range(len(season_shards())))


def prediction_archives(wildcards):
    return expand("results/stages/predict/results-{shard}.zip", shard=range(len(season_shards())))


@cache
@plainly
def model_description():
    return read_description(SETTINGS.model)


@plainly
def prediction_crf(wildcards):
    named = workflow.config_settings.overwrite_config.get("crf") or ()
    return applied_crf(model_description(), SETTINGS.crf, named).plain()


def analysis_digest(*names):
    return lambda wildcards: "".join(module_digest(f"milcam.predict.analysis:{name}") for name in names)


def model_digest(wildcards):
    return digest_of(model_description(), prediction_crf(wildcards))


def season_shard_digest(wildcards):
    samples = season_shards()[int(wildcards.shard)]
    return digest_of(
        season().digest(samples, "name", "mask", "correction"), [pixel_size(sample, PREDICT) for sample in samples]
    )


def season_digest(wildcards):
    return digest_of(season(), traced_lengths())


def audit_state(wildcards):
    if workflow.is_main_process and not workflow.dryrun:
        AUDIT.ask_for(SETTINGS.audit.size)
    return digest_of(AUDIT.state(), max(AUDIT.size(), SETTINGS.audit.size))


@cache
def last_failure(shard):
    """A job in which an image fails leaves a new mark, so that the next run tries that image again."""
    mark = Path(f"results/stages/predict/failed-{shard}.txt")
    return mark.read_text() if mark.exists() else ""


def measuring_settings():
    return {key: PREDICT.plain()[key] for key in Measuring.model_fields}


def prediction_job(wildcards):
    trained = model_description()["settings"]["classifier"]
    recipe = Settings(device=SETTINGS.device, classifier={key: trained[key] for key in Backbone.model_fields})
    return sizing.for_inference(season_shards()[int(wildcards.shard)], recipe)


def season_job(wildcards):
    return sizing.Need(1500 + len(season().samples) / 20, len(season().samples) / 300)
