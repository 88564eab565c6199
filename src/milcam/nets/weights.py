"""Pretrained encoder weights, fetched once so that compute nodes need no network."""

import logging
import shutil
from pathlib import Path

from huggingface_hub import hf_hub_download

from milcam.errors import InputError
from milcam.io.files import written

# A repository's files can be replaced, and the same seed would then give another model.
REVISIONS = {
    "timm/resnet18.a1_in1k": "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "timm/resnet34.a1_in1k": "0e8757122c4c09b15fb9300c0fd09b3fe89e28bf",
    "timm/resnet50.a1_in1k": "767268603ca0cb0bfe326fa87277f19c419566ef",
    "timm/vit_small_patch14_reg4_dinov2.lvd142m": "c04b5193082a8d5b0c4856c7937384a48136c5de",
}


def fetch_weights(encoder: str, path: Path) -> None:
    repository = f"timm/{encoder}" if f"timm/{encoder}" in REVISIONS else _repository(encoder)
    try:
        cached = Path(hf_hub_download(repository, "model.safetensors", revision=REVISIONS.get(repository)))
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        raise InputError(
            f"Cannot fetch {repository} from huggingface.co ({str(error).splitlines()[0]}). Check the "
            "connection, or set `weights` beside the encoder in the config to a file, or to none."
        ) from None
    logging.getLogger("milcam").info("Fetched %s at revision %s.", repository, cached.parent.name)
    with written(path) as partial:
        shutil.copyfile(cached, partial)


def _repository(encoder: str) -> str:
    """timm knows which weights a bare name such as resnet34 stands for."""
    import timm  # takes seconds

    known = timm.list_pretrained(encoder.partition(".")[0])
    if not known or ("." in encoder and encoder not in known):
        remedy = f"Name one of {', '.join(known)}" if known else "Correct the encoder's name"
        raise InputError(f"timm has no pretrained weights called '{encoder}'. {remedy}, or set `weights` to none.")
    stated = timm.get_pretrained_cfg(encoder)
    return str((stated and stated.hf_hub_id) or f"timm/{encoder}")
