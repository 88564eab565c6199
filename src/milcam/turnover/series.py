"""Which images are visits to one window, and which of the user's masks is whose. It opens no image."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from milcam.errors import InputError, refuse
from milcam.predict.groups import Key, natural, window_of
from milcam.study.folders import image_paths
from milcam.study.manifest import Sample, season_shard_count, stable_hash

Series = list[Sample]  # one window's images, in order of time


def place_of(sample: Sample) -> Key | None:
    """None for an image that can be no visit."""
    details = dict(sample.details)
    is_placed = details.get("date") and (details.get("tube") or details.get("window"))
    return window_of(details | {"tube": details.get("tube") or "?"}) if is_placed else None


def into_series(samples: Sequence[Sample]) -> list[Series]:
    """An image with no place or no date stands alone."""
    windows = defaultdict(list)
    for sample in sorted(samples, key=lambda sample: (sample.detail("date"), natural(sample.image))):
        windows[place_of(sample) or (sample.image,)].append(sample)
    if not any(own[0].detail("date") != own[-1].detail("date") for own in windows.values()):
        raise InputError(
            f"{samples[0].place}: no window was photographed on two dates. Use the camera's own file names, or give "
            "as images a sheet with the columns image, tube, window and date."
        )
    return [windows[place] for place in sorted(windows, key=lambda place: (len(place) == 1, list(map(natural, place))))]


def series_shards(windows: Sequence[Series]) -> list[list[Series]]:
    count = season_shard_count([sample for series in windows for sample in series])
    shards = defaultdict(list)
    for series in windows:
        shards[stable_hash(repr(place_of(series[0]) or series[0].image)) % count].append(series)
    return [shards[number] for number in sorted(shards)]


def with_masks(samples: Sequence[Sample], folder: Path) -> list[Sample]:
    """Each image's `mask` becomes the file of its stem. Of several, it is the one whose folders are the image's."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of masks. Relative paths start at the study folder, {Path.cwd()}.")
    by_stem, problems = defaultdict(list), []
    for path in image_paths(folder, every_name=True):  # one black mask may be linked under many names
        by_stem[_plain(path.stem)].append(path)

    def mask_of(sample: Sample) -> Path | None:
        found = by_stem.get(_plain(sample.name)) or by_stem.get(_plain(sample.path.stem), [])
        found = [
            path for path in found if not path.exists() or not sample.path.exists() or not path.samefile(sample.path)
        ]
        if found[1:] or (found and _plain(found[0].stem) != _plain(sample.name)):
            found = [path for path in found if _lies_alike(path.relative_to(folder), sample)]
        if found[1:]:
            problems.append(f"{found[0]} and {found[1]} both name the mask of {sample.image}. Keep one.")
        return found[0] if found else None

    masked = [replace(sample, mask=mask_of(sample)) for sample in samples]
    refuse(problems)
    if not any(sample.mask for sample in masked):
        raise InputError(f"{folder}: no mask here is named as an image is, such as {samples[0].name}.png. Rename them.")
    return masked


def _plain(name: str) -> str:
    return normalize("NFC", name).casefold()


def _lies_alike(mask: Path, sample: Sample) -> bool:
    theirs, ours = mask.parent.parts, PurePosixPath(sample.image).parent.parts
    return ours[len(ours) - len(theirs) :] == theirs
