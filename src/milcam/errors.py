"""Errors that the user can mend, shown as a message with no traceback."""

from collections.abc import Sequence

MOST_PROBLEMS_SHOWN = 50


class InputError(Exception):
    """The message names the file, the row and the remedy."""


def refuse(problems: Sequence[str]) -> None:
    """Raise every problem at once, so that one round of edits mends them all."""
    if not problems:
        return
    lines = list(problems[:MOST_PROBLEMS_SHOWN])
    if len(problems) > len(lines):
        lines.append(f"... and {len(problems) - len(lines)} more.")
    raise InputError("\n".join(lines))
