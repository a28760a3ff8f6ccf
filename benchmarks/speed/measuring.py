"""The time and memory of a command, with the processes that it starts. It needs Linux."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

HERE = Path(__file__).resolve().parent
MCREPORT = (sys.executable, "-m", "mcreport")
# Sampling more often would take a noticeable share of a core.
SAMPLING_SECONDS = 0.05


@dataclass(frozen=True)
class Cost:
    """`megabytes` is the peak resident memory of all the processes together."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    printed: str


def _peak_bytes(pid: int, ended: threading.Event) -> int:
    """The greatest sampled total. A library that several processes share counts once for each."""
    peak = 0
    while not ended.wait(SAMPLING_SECONDS):
        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            family = [parent, *parent.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
    return peak


def run(*command: str | Path, folder: Path | None = None, sampled: bool = True) -> Cost:
    """Unless it is `sampled`, the memory is that of the largest process alone."""
    with (
        tempfile.TemporaryFile("w+") as printed,
        tempfile.TemporaryFile("w+") as complaints,
        ThreadPoolExecutor(1) as sampler,
    ):
        began, ended = time.perf_counter(), threading.Event()
        process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=printed, stderr=complaints
        )
        if not sampled:
            ended.set()
        peak = sampler.submit(_peak_bytes, process.pid, ended)
        try:
            _, process.returncode, usage = os.wait4(process.pid, 0)
        finally:
            ended.set()
        seconds = time.perf_counter() - began
        for file in (printed, complaints):
            file.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{complaints.read()}")
        # Sampling can miss a brief peak, which the system records for the largest single process.
        megabytes = max(peak.result() / 2**20, usage.ru_maxrss / 2**10)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes, printed.read())


def best_of(runs: int, *command: str | Path, folder: Path | None = None) -> Cost:
    return min((run(*command, folder=folder) for _ in range(runs)), key=lambda cost: cost.seconds)


def self_timed(script: str, *arguments: str | Path) -> list[Cost]:
    """Runs a script of this folder that prints times of its own, one on each line."""
    cost = run("Rscript" if script.endswith(".R") else sys.executable, HERE / script, *arguments)
    return [replace(cost, seconds=float(line)) for line in cost.printed.split()]


def build(study: Path, engine: str = "builtin", runs: int = 1) -> Cost:
    return best_of(runs, *MCREPORT, "build", study, "--engine", engine, "--out", study / "report")


def typical_build(study: Path, engine: str) -> Cost:
    """The median time of three. Sampling takes time from a build that uses every core, so it has its own."""
    command = (*MCREPORT, "build", study, "--engine", engine, "--out", study / "report")
    cost = run(*command)
    return replace(cost, seconds=statistics.median(run(*command, sampled=False).seconds for _ in range(3)))
