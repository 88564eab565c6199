"""Errors that the user can mend, shown as a message with no traceback."""

import errno
import os
from collections.abc import Sequence

MOST_PROBLEMS_SHOWN = 50
DISK_REMEDIES = {
    errno.ENOSPC: "Free some space, and run again: finished work is kept.",
    errno.EDQUOT: "Free some space, and run again: finished work is kept.",
    errno.EROFS: "Copy the study to a folder that you can write to.",
    errno.EACCES: "Check its permissions, or copy the study to a folder that you can write to.",
}


class InputError(Exception):
    """The message names the file, the row and the remedy."""


class Unusable(InputError):
    """An image that was read, but shows nothing to measure."""


def plain_message(error: BaseException | None) -> str | None:
    """What to tell the user, if this is theirs to mend. Libraries wrap a disk's errors, or keep only their text."""
    if error is None or isinstance(error, InputError):
        return None if error is None else str(error)
    for number, remedy in DISK_REMEDIES.items():
        if os.strerror(number) in str(error):
            return f"{getattr(error, 'filename', None) or os.getcwd()}: {os.strerror(number).lower()}. {remedy}"
    return plain_message(error.__cause__ or error.__context__)


def refuse(problems: Sequence[str]) -> None:
    """Raise every problem at once, so that one round of edits mends them all."""
    if not problems:
        return
    lines = list(problems[:MOST_PROBLEMS_SHOWN])
    if len(problems) > len(lines):
        lines.append(f"... and {len(problems) - len(lines)} more.")
    raise InputError("\n".join(lines))
