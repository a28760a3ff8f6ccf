"""The samples of one analyte as rows of text."""

import math
import re
from dataclasses import dataclass

import numpy as np

from mcreport.display import MISSING, as_given, decimals_for, fixed
from mcreport.ingest.dataset import CALLS, MethodResults
from mcreport.kinds.comparison.results import AnalyteResult, Samples
from mcreport.kinds.wording import SIGNS
from mcreport.stats.rounding import decimal_places

# The most rows that a report lists. The rest are in data.csv.
MOST_ROWS = 1000

_ROW_NUMBER = re.compile(r"Row \d+")
_BY_IMPORTANCE = ("excluded", "outlier", "no-result", "unmatched", "control")


@dataclass(frozen=True)
class Row:
    """One sample in the report's listing, as text."""

    sample: str
    x: str
    y: str
    difference: str
    residual: str
    status: str
    remark: str
    groups: tuple[str, ...]


def listed_by_row(analyte: AnalyteResult) -> bool:
    """Whether the samples can be listed singly. Grouped counts, which bear only a row number, cannot."""
    data = analyte.samples.data
    ids = set(data.sample)
    grouped = data.y.calls and len(ids) < len(data.sample) and all(map(_ROW_NUMBER.fullmatch, ids))
    return bool(ids) and not grouped


def all_rows(samples: Samples) -> list[Row]:
    """A row for every sample, in the order of the data."""
    return _rows(samples, list(range(len(samples.status))))


def importance(status: str) -> int:
    """A sort key that puts excluded samples first, then outliers, then others that were left out."""
    return _BY_IMPORTANCE.index(status) if status in _BY_IMPORTANCE else len(_BY_IMPORTANCE)


def remarked(samples: Samples) -> list[int]:
    """The positions of the samples that were flagged, left out or remarked on, the weightiest first."""
    chosen = [
        row for row, status in enumerate(samples.status) if status in _BY_IMPORTANCE or samples.remark[row]
    ]
    return sorted(chosen, key=lambda row: importance(samples.status[row]))


def remarked_rows(samples: Samples) -> tuple[list[Row], int]:
    """The rows of the `remarked` samples, and how many more there are than fit."""
    chosen = remarked(samples)
    return _rows(samples, chosen[:MOST_ROWS]), max(0, len(chosen) - MOST_ROWS)


def _rows(samples: Samples, rows: list[int]) -> list[Row]:
    data = samples.data
    x_places, y_places = _decimals(data.x), _decimals(data.y)
    complete = (data.x.side == 0) & (data.y.side == 0)
    difference = np.where(complete, data.y.value - data.x.value, np.nan)
    residual = np.where(complete, samples.residual, np.nan)
    return [
        Row(
            sample=data.sample[row],
            x=_result(data.x, row, x_places),
            y=_result(data.y, row, y_places),
            difference=fixed(difference[row], max(x_places, y_places), signed=True),
            residual=fixed(residual[row], 1, signed=True),
            status=samples.status[row],
            remark=samples.remark[row],
            groups=tuple(labels[row] or MISSING for labels in data.groups.values()),
        )
        for row in rows
    ]


def _decimals(readings: MethodResults) -> int:
    """As many as were typed. Means and converted results stop at six digits of the smallest."""
    values = np.abs(readings.value[np.isfinite(readings.value) & (readings.side == 0)])
    most = decimals_for(float(values[values > 0].min(initial=np.inf)), 6)
    return decimal_places(values, most)


def _result(readings: MethodResults, row: int, places: int) -> str:
    value, side = float(readings.value[row]), int(readings.side[row])
    if math.isnan(value):
        return MISSING
    if readings.calls:
        return CALLS[value]
    return SIGNS[side] + as_given(value) if side else fixed(value, places)
