"""A sequence's folder of results: its masks in the input's geometry, and a samples sheet to train a model on them."""

from pathlib import Path

import numpy as np

from milcam.io.archives import open_archives, unpack
from milcam.io.files import write_table
from milcam.io.images import decode_png, encode_png
from milcam.sheets.reading import path_cell
from milcam.track.frames import Frames

MOST_TRAINING_FRAMES = 300  # more would be near copies of these


def deliver(frames: Frames, masks: Path, folder: Path) -> None:
    unpack([masks], folder / "masks")
    training = set(np.linspace(0, frames.count - 1, MOST_TRAINING_FRAMES).round().astype(int))
    if not frames.files:
        (folder / "frames").mkdir()
        for index, picture in enumerate(frames.pictures()):
            if index in training:
                (folder / "frames" / f"{frames.stems[index]}.png").write_bytes(encode_png(picture))
    with open_archives([masks]) as stored:
        rows, sheet = [], folder / "samples.tsv"
        for index in sorted(training):
            stem = frames.stems[index]
            path = path_cell(frames.files[index] if frames.files else folder / "frames" / f"{stem}.png", sheet)
            label = "root" if decode_png(stored[stem]).any() else "soil"
            rows.append({"image": path, "label": label, "split": "train", "mask": f"masks/{stem}.png", "frame": index})
        write_table(sheet, rows)
        if frames.is_volume:
            volume = np.stack([decode_png(stored[stem]) > 0 for stem in frames.stems], axis=2)
            frames.write_volume(volume.view(np.uint8), folder / "mask.nii.gz")
