"""When each row was measured. Only days since the first, or ranks, are kept."""

import re
from functools import lru_cache

import numpy as np

from mcreport.ingest.labels import Floats, Rows
from mcreport.ingest.mapping import Time
from mcreport.ingest.read.table import Table
from mcreport.ingest.values.dates import days_since_first

_NUMBERED = re.compile(r"(\D*)([0-9]{1,15})(?:[.,]0+)?")


def run_numbers(texts: list[str]) -> Floats:
    """The numbers in `1`, `2` or `Run 1`, `Run 2`. Codes with different prefixes have no known order."""
    matches = list(map(_NUMBERED.fullmatch, texts))
    if len({match[1].casefold().strip() for match in matches if match}) > 1:
        return np.full(len(texts), np.nan)
    return np.array([float(match[2]) if match else np.nan for match in matches])


@lru_cache(maxsize=2)
def _times(texts: tuple[str, ...], time: Time) -> Floats:
    if time.dates:
        return days_since_first(list(texts), time.order)
    numbers = run_numbers(list(texts))
    if time.scale == "days":
        return numbers
    return np.where(np.isnan(numbers), np.nan, np.unique(numbers, return_inverse=True)[1] + 1.0)


def read_times(table: Table, time: Time, rows: Rows) -> Floats:
    """The day or the run's rank for each row, NaN outside `rows` and where a cell gives no time."""
    cells = table.labels(time.column)[rows].compacted()
    filled = np.array(list(map(bool, cells.texts)), bool)
    distinct = np.full(len(filled), np.nan)
    if filled.any():
        distinct[filled] = _times(tuple(filter(None, cells.texts)), time)
    times = np.full(len(table.numbers), np.nan)
    times[rows] = distinct[cells.codes]
    return times
