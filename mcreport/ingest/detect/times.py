"""Which column says when each sample was measured, for the drift check and the order of reruns."""

import re

import numpy as np

from mcreport.display import counted, hint
from mcreport.errors import InputError
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.labels import Rows
from mcreport.ingest.mapping import Time
from mcreport.ingest.read.rows import sample_rows
from mcreport.ingest.read.times import read_times, run_numbers
from mcreport.ingest.values.dates import ENOUGH_TIMES, UnusableTimes

_DATE_AND_CLOCK = re.compile(r"[^:]{6,}\d:\d\d")


def time_columns(draft: Draft) -> list[Heading]:
    """The columns that could give the order of measurement, best first.

    Dates before run orders, which may start afresh each day; the candidate's before the comparative's.
    """
    table, results = draft.table, draft.layout.results
    if time := table.column_for("time"):
        if time.is_birth_date or time in results:
            raise InputError(
                f"{table.place}: column {time.text!r}, which was given for "
                + hint("time", "the order of measurement")
                + ", does not say when the samples were measured. Name the column with the run order or "
                "the date of measurement."
            )
        return [time]
    found = [
        each
        for each in table.unstated
        if each.time_scale and each not in results and table.config.given.time is None
    ]
    # "Time" more often heads a time of day or a duration, which does not order the samples.
    found = [
        each
        for each in found
        if "time" not in each.words
        or "date" in each.words
        or any(map(_DATE_AND_CLOCK.match, table.preview(each, 1)))
    ]
    return sorted(found, key=lambda heading: (heading.time_scale == "rank", -heading.cue))


def _time(draft: Draft, heading: Heading, rows: Rows) -> Time:
    texts = list(filter(None, draft.table.labels(heading)[rows[:2000]].distinct()))
    numbers, scale = run_numbers(texts), heading.time_scale or "rank"
    # Under a heading for dates, long numbers are dates: 45730 or 20250314.
    if 2 * np.isnan(numbers).sum() >= len(texts) or (scale == "days" and np.nanmax(numbers) > 9999):
        return Time(heading.column, "days", True, draft.table.config.given.date_order or heading.date_order)
    return Time(heading.column, scale, False)


def find_time(draft: Draft) -> None:
    """Choose the draft's time column: the first that has enough different times."""
    table, rows = draft.table, sample_rows(draft.table.cells, draft.mapping)
    chosen: tuple[Time | None, str] = None, ""
    for heading in filter(table.preview, time_columns(draft)):
        time = _time(draft, heading, rows)
        try:
            values = read_times(table.cells, time, rows)[rows]
            unread = np.unique(
                table.labels(heading).codes[rows][np.isnan(values) & table.labels(heading)[rows].where(bool)]
            )
            if 2 * len(unread) > len(set(table.labels(heading)[rows].distinct()) - {""}):
                raise UnusableTimes("it holds neither dates, such as 2025-03-14, nor numbered runs")
        except UnusableTimes as reason:
            chosen = (
                chosen
                if chosen[1]
                else (None, f"Drift was not assessed from column {heading.text!r}: {reason}.")
            )
            continue
        gaps = int(np.isnan(values).sum())
        note = (
            f"The drift check leaves out {counted(gaps, 'row')} with no readable entry under "
            f"{heading.text!r}."
        )
        enough = len(np.unique(values[values >= 0])) >= ENOUGH_TIMES
        if enough or not chosen[1]:
            chosen = time, note if gaps else ""
        if enough:
            break
    draft.choose(time=chosen[0], time_note=chosen[1])
    draft.notes += filter(None, chosen[1:])
