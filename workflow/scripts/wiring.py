"""What every script does around its library call: a log, a plain message for bad input or a full disk, and paths."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from milcam.errors import plain_message
from milcam.logs import copy_stderr_to
from milcam.parallel import prepare_process
from milcam.wiring.countdown import counted

prepare_process()


def _paths(files: Any) -> SimpleNamespace:
    def convert(value: Any) -> Any:
        return Path(value) if isinstance(value, str) else list(map(Path, value))

    return SimpleNamespace(**{name: convert(value) for name, value in files.items()})


@contextmanager
def job(snakemake: Any) -> Iterator[tuple[SimpleNamespace, SimpleNamespace, Any]]:
    """Yield the inputs, the outputs and the params."""
    snakemake.threads = min(snakemake.threads, os.cpu_count() or 1)
    try:
        copy_stderr_to(Path(snakemake.log[0]))
        with counted(snakemake.rule):
            yield _paths(snakemake.input), _paths(snakemake.output), snakemake.params
    except Exception as error:
        if not (message := plain_message(error)):
            raise
        sys.exit(f"milcam: {message}")
