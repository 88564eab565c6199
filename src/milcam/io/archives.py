"""Many one-channel pictures in one file, since cluster file systems punish small files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from milcam.io.files import written


def write_archive(path: Path, pictures: Iterable[tuple[str, bytes]]) -> None:
    with written(path) as partial, ZipFile(partial, "w") as archive:
        for name, content in pictures:
            archive.writestr(ZipInfo(f"{name}.png"), content)


class Archives:
    """Several shards' archives, read as one."""

    def __init__(self, shards: Sequence[ZipFile]) -> None:
        self._holder = {member.removesuffix(".png"): shard for shard in shards for member in shard.namelist()}

    def __getitem__(self, name: str) -> bytes:
        return self._holder[name].read(f"{name}.png")

    def __iter__(self) -> Iterator[str]:
        return iter(self._holder)


@contextmanager
def open_archives(paths: Iterable[Path]) -> Iterator[Archives]:
    with ExitStack() as stack:
        yield Archives([stack.enter_context(ZipFile(path)) for path in paths])


def unpack(paths: Iterable[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with open_archives(paths) as archives:
        for name in archives:
            (folder / f"{name}.png").write_bytes(archives[name])
