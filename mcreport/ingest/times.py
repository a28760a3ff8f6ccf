"""When each sample was measured, for the drift check. Only days since the first, or ranks, are kept."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcreport.display import counted
from mcreport.ingest.dataset import TimeScale
from mcreport.ingest.headings import Heading
from mcreport.ingest.layout import Hints, Layout
from mcreport.ingest.table import Table
from mcreport.ingest.values.cells import tidied
from mcreport.ingest.values.dates import ENOUGH_TIMES, UnusableTimes, days_since_first

_NUMBERED = re.compile(r"(\D*)([0-9]{1,15})(?:[.,]0+)?")
_DATE_AND_CLOCK = re.compile(r"[^:]{6,}\d:\d\d")


@dataclass(frozen=True, eq=False)
class Times:
    """`values` has an entry for each sample's row. `note` says what could not be used."""

    values: NDArray[np.float64] | None = None
    scale: TimeScale = "days"
    note: str = ""


def _numbered(texts: list[str]) -> NDArray[np.float64]:
    """The numbers in `1`, `2` or `Run 1`, `Run 2`. Codes with different prefixes have no known order."""
    matches = list(map(_NUMBERED.fullmatch, texts))
    if len({match[1].casefold().strip() for match in matches if match}) > 1:
        return np.full(len(texts), np.nan)
    return np.array([float(match[2]) if match else np.nan for match in matches])


def _read(heading: Heading, cells: list[str], order: str | None) -> Times:
    texts = [text for text in dict.fromkeys(cells) if text]
    numbers, scale = _numbered(texts), heading.time_scale or "rank"
    # Under a heading for dates, long numbers are dates: 45730 or 20250314.
    if 2 * np.isnan(numbers).sum() >= len(texts) or (scale == "days" and np.nanmax(numbers) > 9999):
        numbers, scale = days_since_first(texts, order or heading.date_order), "days"
    elif scale == "rank":
        numbers = np.where(np.isnan(numbers), np.nan, np.unique(numbers, return_inverse=True)[1] + 1.0)
    if 2 * np.isnan(numbers).sum() > len(texts):
        raise UnusableTimes("it holds neither dates, such as 2025-03-14, nor numbered runs")
    known = dict(zip(texts, numbers.tolist(), strict=True))
    values = np.array([known.get(cell, np.nan) for cell in cells])
    note = f"The drift check leaves out {counted(gaps := int(np.isnan(values).sum()), 'row')}"
    return Times(values, scale, f"{note} with no readable entry under {heading.text!r}." if gaps else "")


def read_times(table: Table, layout: Layout, rows: NDArray[np.intp], hints: Hints) -> Times:
    """From the first of the layout's columns that has enough different times."""
    fallback = Times()
    for heading in layout.times:
        column = tidied(table.column(heading))
        cells = [column[row] for row in rows.tolist()]
        first = next(filter(None, cells), "")
        # "Time" more often heads a time of day or a duration, which does not order the samples.
        bare_time = "time" in heading.words and "date" not in heading.words and not hints.time
        if not first or (bare_time and not _DATE_AND_CLOCK.match(first)):
            continue
        try:
            times = _read(heading, cells, hints.date_order)
        except UnusableTimes as reason:
            times = Times(note=f"Drift was not assessed from column {heading.text!r}: {reason}.")
        if times.values is not None and len(np.unique(times.values[times.values >= 0])) >= ENOUGH_TIMES:
            return times
        fallback = fallback if fallback.note else times
    return fallback
