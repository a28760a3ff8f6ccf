"""Tunes this process's use of memory, and recognises when memory has run out."""

import errno
import gc
import os
import sys
from pathlib import Path

OUT_OF_MEMORY = "There was not enough memory. Close other programs, or split the study."
# The environment variable that names a folder for notes to the supervising process, if there is one.
JOURNAL = "MCREPORT_JOURNAL"
# How the dynamic loader, Python and Rust say that the system refused them memory.
_REFUSALS = (
    "failed to map segment",
    "cannot map zero-fill pages",
    "cannot allocate memory",
    "can't start new thread",
    "memory allocation",
    "threadpoolbuilderror",
    "memoryerror",
)


def tune_for_short_process() -> None:
    """Trade memory for speed, in a short-lived process that runs only mcreport."""
    # Most objects here live until the end, so searching them for cycles, as Python does after every
    # few hundred, is a fifth of a build's time and frees next to nothing.
    gc.set_threshold(600_000)
    # Once it has freed so large a block, glibc keeps the memory of smaller arrays for the next ones.
    # Asking the system for it again each time is a sixth of an analysis.
    bytes(30_000_000)


def memory_limit() -> int | None:
    """The bytes that `ulimit -v` or `ulimit -d` allows this process, or None. Only Linux enforces them."""
    if sys.platform != "linux":
        return None
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((each for each in limits if each != resource.RLIM_INFINITY), default=None)


def remove_if_aborted(folder: Path) -> None:
    """Ask any supervising process to delete `folder`, and its parent if empty, should this one abort."""
    if journal := os.environ.get(JOURNAL):
        Path(journal, folder.parent.name).symlink_to(folder)


def mentions_memory(complaint: str) -> bool:
    """Whether a library's or a program's error message says that it was refused memory."""
    return any(refusal in complaint.lower() for refusal in _REFUSALS)


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether the error, or its cause, came from a lack of memory."""
    if error is None:
        return False
    return (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or (isinstance(error, ImportError | RuntimeError) and mentions_memory(str(error)))
        or is_out_of_memory(error.__cause__)
    )
