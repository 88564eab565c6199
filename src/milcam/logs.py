"""A job's messages and progress go to the terminal and to its log file."""

import io
import logging
import sys
from pathlib import Path
from typing import TextIO


class _Both(io.TextIOBase):
    def __init__(self, terminal: TextIO, file: TextIO) -> None:
        self._terminal, self._file = terminal, file

    def write(self, text: str) -> int:
        self._terminal.write(text)
        self._terminal.flush()
        return self._file.write(text.replace("\r", "\n"))

    def isatty(self) -> bool:
        return self._terminal.isatty()


def copy_stderr_to(path: Path) -> None:
    sys.stderr = _Both(sys.stderr, path.open("w", buffering=1, encoding="utf-8"))
    logger = logging.getLogger("milcam")
    logger.addHandler(logging.StreamHandler(sys.stderr))
    logger.setLevel(logging.INFO)
    logger.propagate = False
