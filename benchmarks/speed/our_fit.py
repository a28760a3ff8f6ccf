"""Prints the seconds that mcreport takes for one fit, timed as peer_fit.R times the peer."""

import csv
import sys
import time
from pathlib import Path

import numpy as np

from mcreport import fit
from mcreport.stats.rank.bootstrap import shared_resamples

path, method, interval = sys.argv[1:]
with Path(path).open() as file:
    _, _, *columns = zip(*list(csv.reader(file))[1:], strict=True)
x, y = (column if method.startswith("censored") else np.array(column, dtype=float) for column in columns)

times: list[float] = []
while len(times) < 5 and sum(times) < 1:
    # Each call draws its own resamples, as the peer's does.
    shared_resamples.cache_clear()
    began = time.perf_counter()
    found = fit(x, y, method, interval=interval)
    intervals = found.slope, found.intercept
    times.append(time.perf_counter() - began)
print(min(times))
