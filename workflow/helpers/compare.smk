# Which variants and files `compare` needs.

from milcam.compare.methods import ATTENTION, BASELINES, MIL_CAM, on_bag_labels_alone
from milcam.settings.compare import Attention

COMPARE = SETTINGS.compare
# The paper's rows use no masks and no test image, so corrections, the season and a calibrated CRF count in the run's
# own tables only. Its last row needs a CRF, which a run may do without.
UNAIDED = {"crf.calibrate": False, "unet.season_tiles": 0, "crf.iterations": SETTINGS.crf.iterations or 2}
UNAIDED |= {"unet.relearning_steps": 0} if any(SETTINGS.corrections.glob("*")) else {}
SEEDS = [VARIANTS.add({"seed": SETTINGS.seed + offset} | UNAIDED) for offset in range(COMPARE.seeds)]
MASK_TRAINED = {seed: VARIANTS.add({"seed": VARIANTS[seed].seed, "supervision": "masks"} | UNAIDED) for seed in SEEDS}
LABELS_ALONE = {seed: VARIANTS.add({"seed": VARIANTS[seed].seed} | on_bag_labels_alone(SETTINGS)) for seed in SEEDS}


@plainly
def seed_evaluations(wildcards):
    if SETTINGS.supervision != "labels":
        raise InputError("compare trains from labels, and from masks beside them. Leave supervision at 'labels'.")
    if not study().masked("test"):
        raise InputError(f"{SETTINGS.samples}: compare scores against traced masks. Give some test images a mask.")
    for section, known in (("attention", ATTENTION), ("baselines", BASELINES)):
        if unknown := set(getattr(COMPARE, section)) - set(known):
            raise InputError(f"Config key compare.{section}: no method {min(unknown)}. Choose from {', '.join(known)}.")
    return expand("results/stages/compare/{variant}/evaluation.json", variant=SEEDS)


def first_seed(files):
    return lambda wildcards: files({"variant": SEEDS[0]})


def compared_maps(wildcards):
    def maps(variant, kind, methods, images):
        pattern = "results/stages/compare/{variant}/{kind}/{method}-{shard}.zip"
        return expand(pattern, variant=variant, kind=kind, method=methods, shard=range(len(shards(images))))

    seed = variant_of(wildcards)
    return [
        *every_shard("unet", "stage_maps-{shard}.zip", "scored")(wildcards),
        *maps(LABELS_ALONE[seed], "attention", [*COMPARE.attention, MIL_CAM], "test"),
        *maps(seed, "baselines", COMPARE.baselines, "compared"),
    ]


def attention_classifiers(wildcards):
    return [stage_file(variant, "classifier", "held_out.json") for variant in LABELS_ALONE.values()]


def linear_model(wildcards):
    return upstream("milcam", "linear.json")(wildcards) if wildcards.method == MIL_CAM else []


def mask_trained_maps(wildcards):
    if not study().masked("train"):
        return []
    return every_shard("unet", "stage_maps-{shard}.zip", "scored")({"variant": MASK_TRAINED[variant_of(wildcards)]})


def compare_settings(*keys):
    return {key: COMPARE.plain()[key] for key in keys}


def method_code(registry):
    """A method's module is imported by name, so its script does not show it."""
    return lambda wildcards: (
        module_digest(registry[wildcards.method].function) if wildcards.method in registry else None
    )


def attention_job(wildcards):
    passes = 150 if wildcards.method == "score_cam" else 3 * COMPARE.noisy_copies
    return sizing.for_inference(shard("test", wildcards), config_of(wildcards), passes, megapixels=0.8)


def superpixel_job(wildcards):
    return sizing.for_images(shard("compared", wildcards), 500, 5.0)
