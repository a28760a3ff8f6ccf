"""Limiting BLAS to one thread. The matrices are small, and on a busy machine more threads are far slower."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """Run a block, or a decorated function, with one BLAS thread, then restore the caller's setting."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield
