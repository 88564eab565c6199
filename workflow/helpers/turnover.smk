# Which windows `turnover` follows, and whose masks it takes: the user's, or those of `predict`.

from milcam.turnover.series import into_series, series_shards, with_masks

TURNOVER_STORE = "results/stages/turnover/store"


@from_manifest(frozen.SERIES)
def window_shards():
    return series_shards(
        into_series(with_masks(season().samples, SETTINGS.masks) if SETTINGS.masks else season().samples)
    )


def window_shard(wildcards):
    return [sample for series in window_shards()[int(wildcards.shard)] for sample in series]


def unless_masks_are_given(files):
    return lambda wildcards: [] if SETTINGS.masks else files(wildcards)


def turnover_shards(name):
    return lambda wildcards: expand(f"results/stages/turnover/{name}", shard=range(len(window_shards())))


def windows_digest(wildcards):
    samples = window_shard(wildcards)
    return digest_of(bool(SETTINGS.masks), season().digest(samples, "name", "mask", "correction", "details"))


def following_job(wildcards):
    return sizing.for_images(window_shard(wildcards), 40, 0.5)
