"""What each distinct cell of a column says, under either decimal mark."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mcreport.display import hint
from mcreport.ingest.labels import Floats, Mask
from mcreport.ingest.values.cells import FAILURE_CODE, STORED_NUMBER, parse_cell
from mcreport.study.decimal_marks import MARKS, is_ambiguous

_PLAIN = re.compile(
    r" *[-+]?[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]{1,2})? *"
    rf"|{STORED_NUMBER}-?[0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]+)?"
)
_DATE = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{2,4}\b|\d\d?:\d\d|\d\d?[-/. ]+[a-zä]{3}$|[a-zä]{3}[-/. ]+\d\d$", re.IGNORECASE
)
_DILUTION = re.compile(r"1 ?(?::|/|in) ?[1-9][0-9., ]*")


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column's distinct texts as numbers.

    An entry for each text. `value` has an array for each decimal mark; the two differ for `1,234`.

    A value is NaN with a `side` where a limit is not stated, as in `<LoQ`. `mark` is the mark that a cell
    shows to be the decimal one, or empty. `plain` cells hold a number and nothing else.
    """

    value: dict[str, Floats]
    side: NDArray[np.int8]
    mark: NDArray[np.str_]
    plain: Mask
    unreadable: Mask
    units: dict[int, str]

    @cached_property
    def ambiguous(self) -> Mask:
        """The texts whose value depends on which mark is the decimal one."""
        return np.abs(self.value["."] - self.value[","]) > 0


def parse_numbers(texts: list[str]) -> Numbers:
    """Parse each text under both decimal marks."""
    count = len(texts)
    plain = np.fromiter(map(bool, map(_PLAIN.fullmatch, texts)), bool, count)
    simple = texts if plain.all() else [texts[at] for at in np.flatnonzero(plain).tolist()]
    joined = " ".join(simple)
    point, mark = np.full(count, np.nan), np.full(count, "", "U1")
    point[plain] = list(map(float, joined.replace(",", ".").split()))
    comma, side = point.copy(), np.zeros(count, np.int8)
    for each in filter(joined.__contains__, MARKS):
        mark[np.flatnonzero(plain)[[each in text and text[0] != STORED_NUMBER for text in simple]]] = each
    for at in np.flatnonzero((mark != "") & (np.abs(point) >= 1) & (np.abs(point) < 1000)).tolist():
        if is_ambiguous(texts[at].strip()):
            (comma if mark[at] == "." else point)[at] = round(point[at] * 1000)
            mark[at] = ""
    unreadable, units = np.zeros(count, bool), {}
    for at in np.flatnonzero(~plain).tolist():
        text = texts[at]
        marks = MARKS if ("." in text or "," in text) and text[0] != STORED_NUMBER else "."
        readings = {each: cell for each in marks if (cell := parse_cell(text, each))}
        if not readings:
            unreadable[at] = True
            continue
        cell = next(iter(readings.values()))
        point[at], comma[at] = (readings.get(each, cell).value for each in MARKS)
        side[at] = cell.side
        if len(readings) < len(marks):
            (mark[at],) = readings
        if cell.unit:
            units[at] = cell.unit
    for value in (point, comma):
        value[np.abs(value) >= FAILURE_CODE] = np.nan
    return Numbers({".": point, ",": comma}, side, mark, plain, unreadable, units)


def why_unreadable(text: str) -> str:
    """Why a cell is no result and what to do, as the rest of a sentence about it."""
    if _DILUTION.fullmatch(text.strip()):
        return (
            "is a dilution or a date, not a concentration. Give the concentration that it stands for, "
            "such as 5 for 1:100 of 500."
        )
    if _DATE.match(text.strip()):
        return (
            "is a date or a time, which a spreadsheet makes of entries such as 1.5 or 1-5. "
            "Format the column as numbers and enter the result again."
        )
    return (
        "is not a result. Correct it to a number or a limit such as <0.5, empty the cell if "
        "there is none, or give its meaning" + hint(" under [data.cells] in the study file") + "."
    )
