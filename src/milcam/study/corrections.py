"""Which image each file in the corrections folder belongs to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from milcam.errors import refuse
from milcam.study.manifest import Sample


def with_corrections(samples: Sequence[Sample], folder: Path) -> list[Sample]:
    """A file is named as its image's mask. Subfolders count, since RootPainter sorts its files into two."""
    files, sharing = defaultdict(list), defaultdict(list)
    for path in sorted(folder.rglob("[!.]*.[pP][nN][gG]")):
        files[_key(path.stem)].append(path)
    names = {_key(sample.name) for sample in samples} if files else set()
    for sample in samples if files else []:
        if (stem := _key(sample.path.stem)) in files and stem not in names:
            sharing[stem].append(f"{sample.name}.png")
    refuse(
        [
            f"{own[0]}: {own[1]} corrects the same image. Keep one."
            for key, own in files.items()
            if own[1:] and key in names
        ]
        + [
            f"{files[key][0]}: several images have this name. Rename it {' or '.join(own)}."
            for key, own in sharing.items()
        ]
    )
    return [replace(each, correction=own[0]) if (own := files.get(_key(each.name))) else each for each in samples]


def correction_file(sample: Sample, folder: Path) -> Path:
    """Where its corrections are, or will be."""
    return sample.correction or folder / f"{sample.name}.png"


def _key(name: str) -> str:
    return normalize("NFC", name).casefold()
