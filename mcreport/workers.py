"""Shares jobs with worker processes, where there are enough jobs to repay starting them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

from mcreport.memory import memory_limit, tune_for_short_process

# A judgement: with this process, eight cores.
MOST_WORKERS = 7
# Starting a worker takes about as long as analysing this many analytes.
ANALYSES_PER_WORKER = 12
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")

T = TypeVar("T")
_started_ahead: list[tuple[Executor, int]] = []


def start_ahead(module: str, jobs: int, per_worker: int) -> None:
    """Start the workers for the next `shared_out`, to import `module` while this process is busy."""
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
    It also does the jobs of a worker that dies, as one may when memory is short.
    """
    pool, workers = _started(len(jobs), per_worker)
    if pool is None:
        yield from (function(*job) for job in jobs)
        return
    waiting, sent, done_here = deque(range(len(jobs))), dict[int, Future[T]](), 0

    def feed(at: int) -> None:
        with suppress(IndexError, BrokenExecutor):
            while True:
                future = pool.submit(function, *jobs[at])
                if not isinstance(future.exception(), BrokenExecutor):
                    sent[at] = future
                at = waiting.pop()

    try:
        with ThreadPoolExecutor(workers) as feeders:
            feeding = [feeders.submit(feed, waiting.pop()) for _ in range(workers)]
            try:
                while (at := _first(waiting)) is not None:
                    yield function(*jobs[at])
                    done_here += 1
            finally:
                waiting.clear()
    finally:
        pool.shutdown(wait=False)
    for feeder in feeding:
        feeder.result()
    for at in range(done_here, len(jobs)):
        yield sent[at].result() if at in sent else function(*jobs[at])


def _first(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _started(jobs: int, per_worker: int) -> tuple[Executor | None, int]:
    """A pool and its size. There is none on one core, under a memory limit, or if the system refuses."""
    if (wanted := min(jobs // per_worker - 1, MOST_WORKERS)) > 0 and memory_limit() is None:
        if _started_ahead and _started_ahead[-1][1] <= wanted:
            return _started_ahead.pop()
        from multiprocessing import current_process

        # Unlike those of multiprocessing, joblib's workers do not run the user's script again as they start.
        from joblib.externals import loky

        # The worker of another pool may be a daemon, which can have no children.
        if (workers := min(wanted, loky.cpu_count() - 1)) and not current_process().daemon:
            with suppress(OSError, NotImplementedError):
                return loky.ProcessPoolExecutor(
                    workers, initializer=tune_for_short_process, env=_ONE_THREAD
                ), workers
    return None, 0
