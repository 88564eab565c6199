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
        self._members = {
            member.removesuffix(".png"): (shard, member) for shard in shards for member in shard.namelist()
        }

    def adopt(self, other: "Archives", folder: str, as_folder: str) -> None:
        """Serve another variant's `folder/` under a name of its own."""
        for name in (name for name in other if name.startswith(f"{folder}/")):
            self._members[as_folder + name.removeprefix(folder)] = other._members[name]

    def __getitem__(self, name: str) -> bytes:
        shard, member = self._members[name]
        return shard.read(member)

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)


@contextmanager
def open_archives(paths: Iterable[Path]) -> Iterator[Archives]:
    with ExitStack() as stack:
        yield Archives([stack.enter_context(ZipFile(path)) for path in paths])


def unpack(paths: Iterable[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with open_archives(paths) as archives:
        for name in archives:
            (folder / f"{name}.png").write_bytes(archives[name])
