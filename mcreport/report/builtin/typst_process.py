"""Runs Typst in a process of its own.

Typst aborts its process when memory runs out, which must not end ours. It also keeps every layout in memory
until its process ends.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from mcreport.errors import McreportError
from mcreport.figures.fonts import font_folders
from mcreport.memory import mentions_memory

_PROGRAM = Path(__file__).with_name("typst_program.py")
# SIGKILL, with which a system that is out of memory ends its largest process.
_KILLED = -9


class Output(NamedTuple):
    """The value of the query, or None, and the PDF, which is empty unless it was asked for."""

    answer: Any
    pdf: bytes


def run_typst(
    code: str, file: Path, *, system_fonts: bool, query: str = "", timestamp: int | None = None
) -> Output:
    """Lay out `code`, evaluate any `query` on it and, given a `timestamp`, export it as PDF/A.

    Typst answers queries only about a file, so the code is kept in `file` meanwhile.
    """
    request = {
        "python_path": list(map(str, sys.path)),
        "file": str(file),
        "root": str(file.parent),
        "fonts": list(map(str, font_folders())),
        "system_fonts": system_fonts,
        "query": query,
        "timestamp": timestamp,
    }
    try:
        file.write_bytes(code.encode())
        ended = subprocess.run(
            # -P keeps this folder's html.py from hiding Python's own, and -S saves time.
            [sys.executable, "-P", "-S", _PROGRAM],
            input=json.dumps(request).encode(),
            capture_output=True,
            # Short of memory, Rust can hang while it prints a backtrace.
            env=os.environ | {"RUST_BACKTRACE": "0"},
        )
    finally:
        file.unlink(missing_ok=True)
    if ended.returncode:
        complaint = ended.stderr.decode(errors="replace").strip()
        if ended.returncode == _KILLED or mentions_memory(complaint):
            raise MemoryError("The PDF could not be typeset.")
        raise McreportError(f"Typst stopped with status {ended.returncode}.\n{complaint}".strip())
    line, _, pdf = ended.stdout.partition(b"\n")
    reply = json.loads(line)
    if "error" in reply:
        raise McreportError(f"The PDF could not be typeset: {reply['error']}")
    return Output(reply.get("answer"), pdf)
