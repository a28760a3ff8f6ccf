"""Shares jobs between this process and worker processes, where there are enough to pay for those."""

import gc
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

MOST_WORKERS = 7
# Starting a worker takes about as long as analysing this many analytes.
ANALYSES_PER_WORKER = 12
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")

T = TypeVar("T")
_started_ahead: list[tuple[Executor, int]] = []


def spare_memory_work() -> None:
    """For a process that is ours alone, and short-lived."""
    # Most objects here live until the end, so searching them for cycles, as Python does after every
    # few hundred, is a fifth of a build's time and frees next to nothing.
    gc.set_threshold(200_000)
    # Once it has freed so large a block, glibc keeps the memory of smaller arrays for the next ones.
    # Asking the system for it again each time is a sixth of an analysis.
    bytes(30_000_000)


def start_ahead(module: str, jobs: int, per_worker: int) -> None:
    """Starts the workers for the next `shared_out`, to import `module` while this process is busy."""
    pool, workers = _started(jobs, per_worker)
    if pool is not None:
        _started_ahead.append((pool, workers))
        for _ in range(workers):
            pool.submit(_load, module)


def _load(module: str) -> None:
    import_module(module)


def shared_out(function: Callable[..., T], jobs: Sequence[tuple[Any, ...]], per_worker: int) -> Iterator[T]:
    """`function(*job)` for each job, in order. A worker takes as long to start as `per_worker` jobs do.

    This process works from the front and the workers from the back, so it never waits for them to start.
    """
    pool, workers = _started(len(jobs), per_worker)
    if pool is None:
        yield from (function(*job) for job in jobs)
        return
    waiting, sent = deque(range(len(jobs))), dict[int, Future[T]]()

    def feed(at: int) -> None:
        with suppress(IndexError):
            while True:
                sent[at] = pool.submit(function, *jobs[at])
                sent[at].exception()
                at = waiting.pop()

    try:
        with ThreadPoolExecutor(workers) as feeders:
            feeding = [feeders.submit(feed, waiting.pop()) for _ in range(workers)]
            try:
                while (at := _first(waiting)) is not None:
                    yield function(*jobs[at])
            finally:
                waiting.clear()
    finally:
        pool.shutdown(wait=False)
    for feeder in feeding:
        feeder.result()
    yield from (sent[at].result() for at in sorted(sent))


def _first(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _started(jobs: int, per_worker: int) -> tuple[Executor | None, int]:
    """A pool and its size. There is none on one core, or where the system allows none."""
    if (wanted := min(jobs // per_worker - 1, MOST_WORKERS)) > 0:
        if _started_ahead and _started_ahead[-1][1] <= wanted:
            return _started_ahead.pop()
        from multiprocessing import current_process

        # Unlike those of multiprocessing, joblib's workers do not run the user's script again as they start.
        from joblib.externals import loky

        # The worker of another pool may be a daemon, which can have no children.
        if (workers := min(wanted, loky.cpu_count() - 1)) and not current_process().daemon:
            with suppress(OSError, NotImplementedError):
                return loky.ProcessPoolExecutor(
                    workers, initializer=spare_memory_work, env=_ONE_THREAD
                ), workers
    return None, 0
