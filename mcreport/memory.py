"""Tunes this process's use of memory, and recognises when memory has run out."""

import errno
import gc
import sys

OUT_OF_MEMORY = "There was not enough memory. Close other programs, or split the study."
# In bytes. On Linux the libraries map about this much as they load, and OpenBLAS hangs or exits if it cannot.
LEAST_ADDRESS_SPACE = 400_000_000
# How the dynamic loader, Python and Rust say that the system refused them memory.
_REFUSALS = (
    "failed to map segment",
    "cannot map zero-fill pages",
    "cannot allocate memory",
    "can't start new thread",
    "memory allocation",
    "ThreadPoolBuildError",
)


def tune_for_short_process() -> None:
    """Trades memory for speed, in a short-lived process that runs only mcreport."""
    # Most objects here live until the end, so searching them for cycles, as Python does after every
    # few hundred, is a fifth of a build's time and frees next to nothing.
    gc.set_threshold(200_000)
    # Once it has freed so large a block, glibc keeps the memory of smaller arrays for the next ones.
    # Asking the system for it again each time is a sixth of an analysis.
    bytes(30_000_000)


def require_address_space() -> None:
    """Raises MemoryError if `ulimit -v` leaves too little room to load the libraries."""
    if sys.platform == "linux":
        import resource

        if 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < LEAST_ADDRESS_SPACE:
            raise MemoryError


def mentions_memory(complaint: str) -> bool:
    """Whether a library's or a program's error message says that it was refused memory."""
    return any(refusal.lower() in complaint.lower() for refusal in (*_REFUSALS, "MemoryError"))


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
