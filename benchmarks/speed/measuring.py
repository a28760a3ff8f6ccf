"""Simulated inputs, and the time and memory of one process. Peak memory needs Linux."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Cost:
    """`megabytes` is the peak of the largest single process."""

    seconds: float
    megabytes: float
    printed: str


def run(*command: str | Path, folder: Path | None = None) -> Cost:
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as complaints:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=printed, stderr=complaints)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        for file in (printed, complaints):
            file.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{complaints.read()}")
        return Cost(seconds, usage.ru_maxrss / 1024, printed.read())


def best_of(runs: int, *command: str | Path, folder: Path | None = None) -> Cost:
    return min((run(*command, folder=folder) for _ in range(runs)), key=lambda cost: cost.seconds)


def write_study(
    folder: Path, seed: int, n: int, *, analytes: int = 1, tied: bool = True, censored: bool = False
) -> Path:
    """Log-normal values with a CV of 4%. Tied results have one decimal, and the others nine."""
    folder = folder / f"{analytes}x{n}{'-tied' * tied}{'-censored' * censored}"
    folder.mkdir(exist_ok=True)
    rng, rows, settings = (
        np.random.default_rng([seed, n]),
        ["analyte,sample,x,y"],
        ['[data]\nfiles = ["pairs.csv"]'],
    )
    for name in (f"Test {number + 1}" for number in range(analytes)):
        true = rng.lognormal(2.3, 0.7, n)
        x, y = (
            [
                "<5" if censored and value < 5 else f"{value:.{1 if tied else 9}f}"
                for value in mean * rng.normal(1, 0.04, n)
            ]
            for mean in (true, 0.1 + 1.02 * true)
        )
        rows += (f"{name},S{i},{x[i]},{y[i]}" for i in range(n))
        settings.append(f'[analytes."{name}"]\nlimits = [7, 20]\nallowable = "8%"')
    (folder / "pairs.csv").write_text("\n".join(rows) + "\n")
    (folder / "study.toml").write_text("\n".join(settings) + "\n")
    return folder
