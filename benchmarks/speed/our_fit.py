"""Prints the seconds that mcreport takes for each fit, timed as peer_fit.R times the peer.

Arguments, three for each fit: a CSV file, the method and the interval.
"""

import csv
import sys
import time
from pathlib import Path

import numpy as np

from mcreport import fit
from mcreport.stats.rank.bootstrap import shared_resamples

MOST_CALLS, ENOUGH_SECONDS = 5, 0.25

for path, method, interval in zip(sys.argv[1::3], sys.argv[2::3], sys.argv[3::3], strict=True):
    with Path(path).open() as file:
        _, _, *columns = zip(*list(csv.reader(file))[1:], strict=True)
    x, y = (column if method.startswith("censored") else np.array(column, dtype=float) for column in columns)
    times: list[float] = []
    # The first call in a process also imports the method.
    while len(times) < 2 or (len(times) < MOST_CALLS and sum(times) < ENOUGH_SECONDS):
        # Each call draws its own resamples, as the peer's does.
        shared_resamples.cache_clear()
        began = time.perf_counter()
        found = fit(x, y, method, interval=interval)
        intervals = found.slope, found.intercept
        times.append(time.perf_counter() - began)
    print(min(times))
