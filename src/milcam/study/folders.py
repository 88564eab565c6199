"""The files below a folder, as file servers and backups leave it."""

import os
from collections import deque
from pathlib import Path

from milcam.sheets.file_names import is_image_name

SYSTEM_FOLDERS = {
    *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot"),  # of file servers
    *("$recycle.bin", "system volume information", "__macosx", "lost+found"),
}
STUDY_FOLDERS = {"results", "corrections", "audit"}


def image_paths(top: Path, every_name: bool = False) -> list[Path]:
    """Each image once, however many links lead to it, unless `every_name` is wanted.

    A link to nothing and a folder that cannot be listed are among them, so that they fail by name when they are read.
    """
    real_top = os.path.realpath(top)
    found, seen = [], set(map(str, Path(real_top).parents))
    waiting = deque([(top, real_top, True)])
    while waiting:
        path, real, is_folder = waiting.pop()
        if real in seen and (is_folder or not every_name):
            continue
        seen.add(real)
        if not is_folder or (entries := _entries(path)) is None:
            found.append(path)
            continue
        for entry in entries:
            is_image = is_image_name(entry.name)
            if entry.is_symlink():
                if is_image or os.path.isdir(entry) or not os.path.exists(entry):
                    # Links wait, so that a file keeps its own name.
                    waiting.appendleft((path / entry.name, os.path.realpath(entry), os.path.isdir(entry)))
            elif is_image or entry.is_dir():
                waiting.append((path / entry.name, os.path.join(real, entry.name), entry.is_dir()))
    return sorted(found)


def printable(text: str) -> str:
    """A file name that is not UTF-8 shows its odd bytes as \\xe9."""
    return os.fsencode(text).decode(errors="backslashreplace")


def _entries(folder: Path) -> list[os.DirEntry[str]] | None:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return None
    names = {entry.name for entry in entries}
    is_study = ".snakemake" in names or {"config", "slurm"} <= names
    passed_over = SYSTEM_FOLDERS | STUDY_FOLDERS if is_study else SYSTEM_FOLDERS
    return [entry for entry in entries if entry.name[0] != "." and entry.name.lower() not in passed_over]
