"""Work in processes of its own, so that one that the system kills for its memory costs a single item."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from queue import SimpleQueue
from typing import TypeVar

# Unlike the standard pool, loky neither forks nor runs the main script again.
from joblib.externals.loky import ProcessPoolExecutor

from milcam.parallel import prepare_process, threaded

Item = TypeVar("Item")
Result = TypeVar("Result")
IDLE_SECONDS = 300  # a process would otherwise outlive a job that is killed


def in_processes(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], processes: int, batch: int = 1
) -> Iterator[tuple[Item, Result | None]]:
    """Each item with its result. Those whose process died are tried again alone, and give None if it dies again."""
    batches, lost = [items[start : start + batch] for start in range(0, len(items), batch)], list[Item]()
    for own, results in _attempts(work, batches, processes):
        if results is None:
            lost += own
        else:
            yield from zip(own, results, strict=True)
    for (item,), results in _attempts(work, [[item] for item in lost], 1):
        yield item, results[0] if results else None


def _attempts(
    work: Callable[[Sequence[Item]], list[Result]], batches: Sequence[Sequence[Item]], processes: int
) -> Iterator[tuple[Sequence[Item], list[Result] | None]]:
    # A pool fails as a whole when one of its processes dies, so each process is a pool.
    idle: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
    for _ in range(processes := min(processes, len(batches))):
        idle.put(_new_pool())

    def attempt(batch: Sequence[Item]) -> tuple[Sequence[Item], list[Result] | None]:
        pool = idle.get()
        try:
            return batch, pool.submit(work, batch).result()
        except BrokenExecutor:
            pool.shutdown()
            pool = _new_pool()
            return batch, None
        finally:
            idle.put(pool)

    try:
        yield from threaded(attempt, batches, max(1, processes))
    finally:
        for _ in range(processes):
            idle.get().shutdown()


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=prepare_process)
