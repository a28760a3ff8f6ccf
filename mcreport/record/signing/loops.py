"""Running pyHanko, which starts an event loop, from a thread that already has one, as Jupyter's has."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


def outside_event_loop(work: Callable[[], Result]) -> Result:
    """Call `work`, in another thread if this one is running an event loop."""
    if not _loop_is_running():
        return work()
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
