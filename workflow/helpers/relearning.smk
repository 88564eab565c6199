# Which corrections teach, and which network is shipped.

from milcam.audit.folder import Folder

AUDIT = Folder(SETTINGS.audit.folder)


@from_manifest(frozen.TEACHING)
def teaching_corrections():
    """Held-out images must stay unseen, and an audited one must not teach the model that it audits."""
    corrected = [sample for sample in study().in_split("train") if sample.correction]
    audited = AUDIT.drawn_names() if corrected else set()
    return sorted((sample for sample in corrected if sample.name not in audited), key=lambda sample: sample.image)


def shipped(uncorrected, corrected):
    def file(wildcards):
        relearns = config_of(wildcards).unet.relearning_steps and teaching_corrections()
        return (upstream("unet", corrected) if relearns else uncorrected)(wildcards)

    return file


final_unet = shipped(trained_unet, "corrected.safetensors")
final_graph = shipped(upstream("unet", "cpu.onnx"), "corrected.onnx")


def relearning_job(wildcards):
    return sizing.for_inference(teaching_corrections(), config_of(wildcards))
