# The inputs and params that depend on a variant's recipe.

from milcam.settings.stages import Backbone

AFTER_UNET = {"student", "relearning_steps"}


def with_labels(files):
    """An input that training from masks does without."""
    return lambda wildcards: files(wildcards) if config_of(wildcards).supervision == "labels" else []


def check_shards(wildcards):
    """Counted from the training images alone, or adding any other image would retrain the model."""
    return shard_count(len(study().training_samples(SETTINGS.supervision)), per_shard=25)


@plainly
def training_digest(wildcards):
    require_examples(study(), config_of(wildcards))
    return training_rows(config_of(wildcards).supervision)


@cache
def training_rows(supervision):
    if supervision == "masks":
        return study().digest(study().training_samples("masks"), "mask")
    return study().digest(study().training_samples("labels") + study().check_samples(), "labels", "split")


def weights_file(section, key):
    if section.encoder in ("paper", "auto_encoder") or section.weights in (None, "none"):
        return []
    if section.weights == "pretrained":
        return f"results/weights/{section.encoder}.safetensors"
    if not Path(section.weights).is_file():
        raise InputError(f"{key}.weights: no file {section.weights}. Give a file, pretrained or none.")
    return section.weights


def weights_stamp(section):
    path = Path(section.weights or "none")
    return stamp(path) if path.is_file() else None


@plainly
def encoder_weights(wildcards):
    return weights_file(config_of(wildcards).classifier, "classifier")


def own_weights_stamp(wildcards):
    return weights_stamp(config_of(wildcards).classifier)


def starts_from_classifier(wildcards):
    variant = config_of(wildcards)
    has_decoder = variant.classifier.lesson == "crops"
    return variant.supervision == "labels" and variant.unet.start == "classifier" and has_decoder


def first_labels(wildcards):
    from_masks = config_of(wildcards).supervision == "masks"
    return (upstream("tiling", "masks.bin") if from_masks else upstream("pseudo_labels", "labels.bin"))(wildcards)


def unet_start(wildcards):
    if starts_from_classifier(wildcards):
        return upstream("classifier", "network.safetensors")(wildcards)
    return encoder_weights(wildcards)


def fresh_network(wildcards):
    """The network to build, unless the U-Net carries on from the classifier."""
    if starts_from_classifier(wildcards):
        return None
    shape = config_of(wildcards).classifier.model_dump(include=set(Backbone.model_fields))
    return {"backbone": shape, "own_weights": own_weights_stamp(wildcards)}


def season_files(wildcards):
    return [upstream("unet", f"season.{kind}")(wildcards) for kind in ("json", "bin")]


def teacher_settings(wildcards):
    """What MIL-CAM is refitted with between rounds of crops."""
    variant = config_of(wildcards)
    relabels = variant.supervision == "labels" and variant.unet.lesson == "crops"
    return {key: variant.plain()[key] for key in ("features", "milcam")} if relabels else None


def trained_unet(wildcards):
    """Before any correction."""
    name = "student" if config_of(wildcards).unet.has_student else "network"
    return upstream("unet", f"{name}.safetensors")(wildcards)


@plainly
def calibration(wildcards):
    """The file, if any, whose fitted values replace the CRF's settings."""
    if not (variant := config_of(wildcards)).crf.calibrate:
        is_fitted = variant.crf.threshold == "auto" and variant.supervision == "labels"
        return [upstream("crf", "threshold.json")(wildcards)] if is_fitted else []
    if not study().calibration_samples():
        raise InputError(f"{SETTINGS.samples}: crf.calibrate needs val images with masks. Add some, or turn it off.")
    return [upstream("crf", "calibration.json")(wildcards)]


def crf_settings(wildcards):
    """Where masks teach what counts as an object, it need not be long and thin."""
    variant = config_of(wildcards)
    return variant.crf.plain() | (
        {"least_evidence": 0.0, "follow_crests": False} if variant.supervision == "masks" else {}
    )


def model_settings(wildcards):
    """How the model was made and is applied, without this machine's paths."""
    kept = {key: SETTINGS.plain()[key] for key in (*SHARED_KEYS, *STAGES[:-1])} | {"crf": crf_settings(wildcards)}
    return kept | {"classifier": SETTINGS.classifier.model_dump(mode="json", exclude={"weights"})}


def judged_whole_bags(wildcards):
    """A classifier of crops needs no job for this. It is judged by its score maps."""
    is_whole = config_of(wildcards).classifier.lesson == "whole_bags"
    return [upstream("classifier", "held_out.json")(wildcards)] if is_whole else []


def scored_recipe(wildcards):
    return {key: config_of(wildcards).plain()[key] for key in (*SHARED_KEYS, *STAGES)}


def training_logs(wildcards):
    stages = ("classifier", "milcam", "unet") if SETTINGS.supervision == "labels" else ("unet",)
    return [stage_file(MAIN, stage, "training.json") for stage in stages]


@plainly
def sweep_variants(wildcards):
    if not SWEEP:
        raise InputError("Nothing to sweep. List values, as in --config 'sweep={crf: {iterations: [1, 5]}}'.")
    return SWEEP
