"""A cache of results between analyses of a study, so that an edit repeats only what it touches."""

import hashlib
import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
Job = tuple[Any, ...]


class Memo:
    """A cache keyed by a digest of all of a job's inputs, so that a stale result cannot be found."""

    def __init__(self) -> None:
        self._earlier: dict[bytes, Any] = {}
        self._used: dict[bytes, Any] = {}

    def results(self, jobs: Sequence[Job], compute: Callable[[list[Job]], Iterator[T]]) -> Iterator[T]:
        """Each job's result, in order. `compute` is given the jobs that are new."""
        keys = [hashlib.sha256(pickle.dumps(job)).digest() for job in jobs]
        known = [self._earlier.get(key) for key in keys]
        computed = compute([job for job, result in zip(jobs, known, strict=True) if result is None])
        for key, result in zip(keys, known, strict=True):
            self._used[key] = next(computed) if result is None else result
            yield self._used[key]

    def keep_latest(self) -> None:
        """Keeps the results of the analysis just finished for the next, and drops the rest."""
        self._earlier, self._used = self._used, {}


def results_of(
    memo: Memo | None, jobs: list[Job], compute: Callable[[list[Job]], Iterator[T]]
) -> Iterator[T]:
    """Each job's result, through the cache if there is one."""
    return memo.results(jobs, compute) if memo else compute(jobs)
