# Which images and model `predict` works on. The model is no input file, or a stale one would be retrained.

from milcam.io.model import read_description
from milcam.study.season import load_season, read_traced_lengths

PREDICT = config["predict"]
FAILURES = Path("results", "predict", "failures.tsv")


@cache
@plainly
def season():
    loaded = load_season(config)
    model_digest(None)
    if config["traced_lengths"]:
        read_traced_lengths(Path(config["traced_lengths"]), loaded.samples)
    return loaded


@cache
def season_shards():
    return into_shards(season().samples)


def prediction_shards(wildcards):
    return expand("results/stages/predict/records-{shard}.json", shard=range(len(season_shards())))


@cache
@plainly
def model_description():
    return read_description(Path(config["model"]))


def model_digest(wildcards):
    return hashlib.sha256(repr(model_description()).encode()).hexdigest()


def season_digest(wildcards):
    return config["images"], season().digest(season_shards()[int(wildcards.shard)], "name", "details")


def measuring_settings():
    return {key: value for key, value in PREDICT.items() if key not in ("exports", "review_images")}


def traced_lengths_stamp(wildcards):
    return stamp(Path(config["traced_lengths"])) if config["traced_lengths"] else None


def prediction_job(wildcards):
    recipe = model_description()["settings"] | {"device": config["device"]}
    return sizing.for_inference(season_shards()[int(wildcards.shard)], recipe)


def season_job(wildcards):
    return sizing.Need(1500 + len(season().samples) / 20, len(season().samples) / 300)


def mention_failures():
    if "predict" in workflow.dag_settings.targets and FAILURES.exists() and (failed := read_table(FAILURES)):
        logger.warning(f"milcam: {len(failed)} of the images could not be read. {FAILURES} lists them.")


onsuccess:
    mention_failures()
