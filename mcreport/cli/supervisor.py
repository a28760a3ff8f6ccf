"""Runs the command in a child process where memory is limited, as by `ulimit -v`.

A library that is refused memory may abort its process. The parent can then still explain, and tidy up.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from mcreport.memory import JOURNAL, memory_limit

# On Linux the libraries map about this much as they load, and OpenBLAS can hang if it is refused.
LEAST_BYTES = 400_000_000
# Ctrl+C reaches the child by itself.
_PASSED_ON = ("SIGTERM", "SIGHUP")
_FINISHED = "finished"


def needs_supervisor() -> bool:
    """Whether memory is limited, and no process supervises this one yet."""
    # A program that calls `main` with arguments of its own must not be run again.
    is_command = sys.orig_argv[1 - len(sys.argv) :] == sys.argv[1:]
    return is_command and memory_limit() is not None and JOURNAL not in os.environ


def note_finished() -> None:
    """Tell any supervising process that this one was not aborted."""
    if journal := os.environ.get(JOURNAL):
        Path(journal, _FINISHED).touch()


def run_supervised() -> int:
    """Run this command again, and return its exit status. Raises MemoryError if it is aborted."""
    if (memory_limit() or 0) < LEAST_BYTES:
        raise MemoryError
    with tempfile.TemporaryDirectory(prefix="mcreport-") as journal:
        # By default glibc reserves 64 MB of address space for each thread.
        environment = {"MALLOC_ARENA_MAX": "1", **os.environ, JOURNAL: journal}
        child = subprocess.Popen([sys.executable, *sys.orig_argv[1:]], env=environment)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        passed_on = [signal.Signals[name] for name in _PASSED_ON]
        for each in passed_on:
            signal.signal(each, lambda number, _: child.send_signal(number))
        status = child.wait()
        finished = Path(journal, _FINISHED).exists()
        for link in Path(journal).iterdir():
            if link.is_symlink() and not finished:
                shutil.rmtree(link.readlink(), ignore_errors=True)
                with suppress(OSError):
                    link.readlink().parent.rmdir()
    if not finished and -status not in (*passed_on, signal.SIGINT):
        raise MemoryError
    return status if status >= 0 else 128 - status
