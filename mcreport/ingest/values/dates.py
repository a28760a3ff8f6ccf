"""A column of dates, as people write them and spreadsheets store them, as days."""

import re
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcreport.display import hint

_MONTHS = (
    "jan|ene feb|f[eé]v m[aä]r|mrz apr|a[vb]r ma[yi] jun|juin jul|juil "
    "aug|ao[uû]|ago sep o[ck]t nov d[eéi][cz]"
)
_MONTH = re.compile("|".join(f"({names})" for names in _MONTHS.split()))
_CLOCK = re.compile(r"t?(?<!\d)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)?.*")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_SERIAL = re.compile(r"([2-7]\d{4})(?:[.,](\d+))?")
_SERIAL_ORIGIN = date(1899, 12, 30).toordinal()
_RUN_TOGETHER = re.compile(r"(20\d\d)([01]\d)(\d\d)|(\d\d?)(\d\d)(20\d\d)|(\d\d?)(\d\d)(\d\d)")
_ORDERS = ("dmy", "mdy", "ymd")
# Reading days as years spreads a study over many years; dates that do so anyway may be birth dates.
_LIKELY_DAYS, _MOST_DAYS = 2 * 365, 5 * 365
# With fewer different days than this, the time of day or another column orders the samples. A judgement.
ENOUGH_TIMES = 4
# Dates with no year that span more than this may cross a new year.
_HALF_A_YEAR = 183


class UnusableTimes(Exception):
    """Says why a column does not put the samples in order, and what to do."""


class _Written(NamedTuple):
    """One date as it is written.

    `days` has the day under each of `_ORDERS`, or NaN; `clock` is a fraction of a day.
    """

    days: tuple[float, ...]
    clock: float
    has_year: bool = True


def _day(fields: dict[str, str], month: int | None) -> float:
    year = fields.get("y", "01")
    if len(year) not in (2, 4) or len(fields["d"]) > 2 or (month and fields["m"].isdigit()):
        return np.nan
    century = 0 if len(year) == 4 else 1900 if year > "68" else 2000
    try:
        return date(century + int(year), month or int(fields["m"]), int(fields["d"])).toordinal()
    except ValueError:
        return np.nan


def _calendar(text: str) -> _Written:
    if serial := _SERIAL.fullmatch(text):
        return _Written((_SERIAL_ORIGIN + int(serial[1]),) * 3, float(f"0.{serial[2] or 0}"))
    parts = re.findall(r"[0-9]+|[^\W\d_]{3,}", _WEEKDAY.sub("", text))
    if len(parts) == 1 and (joined := _RUN_TOGETHER.fullmatch(parts[0])):
        parts = list(filter(None, joined.groups()))
    named = next(filter(None, map(_MONTH.match, parts)), None)
    if len(parts) not in (2, 3) or re.fullmatch(r"\d+[.,]\d+", text):
        return _Written((np.nan,) * 3, 0.0)
    days = [
        _day(
            dict(zip(order.replace("y", "y" * (len(parts) - 2)), parts, strict=True)),
            named and named.lastindex,
        )
        for order in _ORDERS
    ]
    # A month in words or a year in front leaves one reading, whatever the rest of the column does.
    if (named or len(parts[0]) == 4) and len(possible := {day for day in days if day > 0}) == 1:
        days = [*possible] * 3
    return _Written(tuple(days), 0.0, len(parts) == 3)


def _split_clock(text: str) -> tuple[str, float]:
    if not (clock := _CLOCK.search(text)):
        return text, 0.0
    hour = int(clock[1]) % 12 + 12 * (clock[4] == "p") if clock[4] else int(clock[1])
    return text[: clock.start()].strip(), (3600 * hour + 60 * int(clock[2]) + int(clock[3] or 0)) / 86400


def _half_converted(texts: list[str], days: NDArray[np.float64]) -> bool:
    """Whether a spreadsheet seems to have swapped day and month in some of the dates.

    A spreadsheet that expects the other order swaps day and month where it can, and leaves the rest.
    """
    stored = np.array([bool(re.match(r"\d{4}-\d\d-\d\d", text)) for text in texts])
    could_swap = np.array([date.fromordinal(int(day)).day <= 12 for day in days])
    return bool(stored.any() and not stored.all() and (stored == could_swap).all())


def _one_reading(days: NDArray[np.float64], order: str | None) -> NDArray[np.float64]:
    """The days since the first, under the only plausible order of day, month and year.

    `days` has a row for each date and a column for each order.
    """
    readings = [
        column - column.min()
        for name, column in zip(_ORDERS, days.T, strict=True)
        if order in (None, name) and not np.isnan(column).any()
    ]
    if not readings:
        raise UnusableTimes("its dates do not all have day, month and year in the expected order")
    readings = [each for each in readings if each.max() <= _LIKELY_DAYS] or readings
    if min(each.max() for each in readings) > _MOST_DAYS:
        raise UnusableTimes("its dates span over five years, so may not be dates of measurement")
    if any((each != readings[0]).any() for each in readings):
        raise UnusableTimes(
            "its dates can be read in more than one way. "
            + hint(
                'Put date_order = "dmy" (day first), "mdy" or "ymd" under [data] in the study file',
                "Choose the order of day, month and year",
            )
        )
    return readings[0]


def days_since_first(texts: list[str], order: str | None) -> NDArray[np.float64]:
    """The days from the first date to each, and NaN for a text that is no date.

    The time of day counts only in a study of under four days: samples of one day share its calibration, and
    must not pass for independent evidence of drift.

    >>> days_since_first(["14/03/2025", "17/03/2025"], None).tolist()
    [0.0, 3.0]
    """
    calendars, clocks = zip(*(_split_clock(text.casefold()) for text in texts), strict=True)
    places = {text: place for place, text in enumerate(dict.fromkeys(calendars))}
    written = list(map(_calendar, places))
    days = np.array([each.days for each in written], dtype=float)
    is_date = ~np.isnan(days).all(axis=1)
    found = np.full(len(written), np.nan)
    if is_date.any():
        found[is_date] = _one_reading(days[is_date], order)
        if _half_converted(np.array(list(places))[is_date].tolist(), np.nanmax(days[is_date], axis=1)):
            raise UnusableTimes(
                "a spreadsheet may have swapped day and month in some of its dates. Write all as 2025-03-14"
            )
        if np.nanmax(found) > _HALF_A_YEAR and not all(
            written[at].has_year for at in np.flatnonzero(is_date)
        ):
            raise UnusableTimes("some of its dates have no year. Add it")
    rows = np.array([places[text] for text in calendars])
    if len(np.unique(found[is_date])) >= ENOUGH_TIMES:
        return found[rows]
    return found[rows] + clocks + np.array([each.clock for each in written])[rows]
