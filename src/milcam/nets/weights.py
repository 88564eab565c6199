"""Pretrained encoder weights, fetched once so that compute nodes need no network."""

import shutil
from pathlib import Path

from huggingface_hub import hf_hub_download

from milcam.errors import InputError
from milcam.io.files import written


def fetch_weights(encoder: str, path: Path) -> None:
    try:
        cached = hf_hub_download(f"timm/{encoder}", "model.safetensors")
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        raise InputError(
            f"Cannot fetch timm/{encoder} from huggingface.co ({str(error).splitlines()[0]}). Check the encoder's "
            "name and the connection, or set `weights` beside it in the config to a file, or to none."
        ) from None
    with written(path) as partial:
        shutil.copyfile(cached, partial)
