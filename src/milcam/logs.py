"""A job's messages and progress go to the terminal and to its log file."""

import io
import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TextIO


class _Both(io.TextIOBase):
    def __init__(self, terminal: TextIO, file: BinaryIO) -> None:
        self._terminal, self._file = terminal, file

    def write(self, text: str) -> int:
        self._terminal.write(text)
        self._terminal.flush()
        with suppress(OSError):  # the message may be that the disk is full
            self._file.write(text.replace("\r", "\n").encode(errors="backslashreplace"))
        return len(text)

    def isatty(self) -> bool:
        return self._terminal.isatty()


def copy_stderr_to(path: Path) -> None:
    sys.stderr = _Both(sys.stderr, path.open("wb", buffering=0))
    logger = logging.getLogger("milcam")
    logger.addHandler(logging.StreamHandler(sys.stderr))
    logger.setLevel(logging.INFO)
    logger.propagate = False
