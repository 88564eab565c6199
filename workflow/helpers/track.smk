# Which sequences `track` works on, and their files.

from milcam.study.points import read_marks
from milcam.study.sequences import NAME_PATTERN, load_sequences, source_digest, source_files

TRACKING = SETTINGS.tracking


wildcard_constraints:
    name=NAME_PATTERN,


@from_manifest(frozen.SEQUENCES)
def sequences():
    loaded = load_sequences(SETTINGS)
    for each in loaded.values():
        read_marks(each.points)
    return loaded


def track_file(name):
    return f"results/stages/track/{{name}}/{name}"


def every_sequence(pattern):
    return lambda wildcards: expand(pattern, name=sequences())


def sequence_digest(column):
    return lambda wildcards: source_digest(getattr(sequences()[wildcards.name], column))


def tracking_settings(*stages):
    return {stage: TRACKING.plain()[stage] for stage in stages}


SUPERPIXEL_FILES = {name: track_file(f"{name}.npy") for name in ("labels", "superpixels", "pairs", "starts")}


def sequence_threads(wildcards):
    """Sequences side by side use the cores better than threads do. A cluster names no number of cores."""
    cores = workflow.resource_settings.cores
    return max(1, min(4, cores // len(sequences()))) if cores else 4


def points_for_features(wildcards):
    """Pretrained features need none, so clicking more points does not compute them again."""
    return track_file("points.npy") if TRACKING.features.encoder == "auto_encoder" else []


@plainly
def tracking_weights(wildcards):
    return weights_file(TRACKING.features, "tracking.features")


def sequence_job(seconds_per_frame, network=False):
    def need(wildcards):
        pack = Path(track_file("frames.npy").format(name=wildcards.name))
        size = sum(path.stat().st_size for path in source_files(sequences()[wildcards.name].frames))
        return sizing.for_sequence(
            size, pack.stat().st_size if pack.exists() else None, SETTINGS, seconds_per_frame, network
        )

    return need


def track_report_job(wildcards):
    return sizing.Need(4000, len(sequences()))


def track_benchmarks():
    timed = "make_superpixels describe_superpixels find_paths deliver_sequence"
    return [(rule, f"results/benchmarks/{rule}/*.tsv") for rule in timed.split()]
