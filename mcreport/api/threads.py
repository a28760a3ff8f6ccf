"""The matrices are small, and on a busy machine further BLAS threads slow their products many times over."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """Also a decorator. The caller's setting comes back afterwards."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield
