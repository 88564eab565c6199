"""The time left for a rule of many jobs. Each job knows only its own, so they leave marks in the run's manifest."""

import logging
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

log = logging.getLogger(__name__)
WORTH_TELLING_SECONDS = 30


def plan(rules: Iterable[str]) -> None:
    """One name for each job that will run."""
    for rule, count in Counter(rules).items():
        _marks(rule).mkdir()
        (_marks(rule) / "planned").write_text(str(count))


@contextmanager
def counted(rule: str) -> Iterator[None]:
    if not (marks := _marks(rule)).exists():  # a checkpoint may add a rule to the plan
        yield
        return
    start = time.monotonic()
    (mark := marks / f"{uuid4().hex}.running").touch()
    try:
        yield
    finally:
        mark.rename(mark.with_suffix(".done"))
    running, done = (len(list(marks.glob(f"*.{state}"))) for state in ("running", "done"))
    planned = int((marks / "planned").read_text())
    if (left := round((time.monotonic() - start) * (planned - running - done) / (running + 1))) > WORTH_TELLING_SECONDS:
        log.info("%s: %d of %d jobs are done, and about %s is left.", rule, done, planned, timedelta(seconds=left))


def _marks(rule: str) -> Path:
    return Path(os.environ["MILCAM_MANIFEST"], rule)
