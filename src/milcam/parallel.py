"""A process's set-up, threads that work a bounded way ahead of their consumer, and progress that suits a log."""

import atexit
import gc
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def prepare_process() -> None:
    """For the workflow's own processes, before their libraries load."""
    # Looking for garbage among the libraries' objects, or a season's records, would take a third of a short job.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"  # our own threads take one image each


def threaded(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, in order, with at most `threads` + 1 results held at a time."""
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def progress(items: Iterable[Item], title: str, total: int, done: int = 0) -> Iterator[Item]:
    pause = 0.5 if sys.stderr.isatty() else 20
    yield from tqdm(items, title, total, initial=done, mininterval=pause, maxinterval=pause, delay=3)
