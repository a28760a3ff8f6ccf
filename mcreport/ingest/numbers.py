"""Columns of text as numbers: which mark is the decimal one, and what each distinct cell says."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse, repeat

import numpy as np
from numpy.typing import NDArray

from mcreport.errors import InputError
from mcreport.ingest.headings import Heading
from mcreport.ingest.needs import SettingNeeded
from mcreport.ingest.table import Table
from mcreport.ingest.values.cells import FAILURE_CODE, NO_RESULT, STORED_NUMBER, Cell, parse_cell

_EITHER_WAY = r" *[-+]?[1-9][0-9]{0,2}[.,][0-9]{3} *"
_AMBIGUOUS = re.compile(_EITHER_WAY)
_PLAIN = re.compile(rf"(?!{_EITHER_WAY}$) *[-+]?[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]{{1,2}})? *")
_STORED = re.compile(rf"{STORED_NUMBER}-?[0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]+)?")
_DATE = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{2,4}\b|\d\d?:\d\d|\d\d?[-/. ]+[a-zä]{3}$|[a-zä]{3}[-/. ]+\d\d$", re.IGNORECASE
)
_DILUTION = re.compile(r"1 ?(?::|/|in) ?[1-9][0-9., ]*")
_SETTING = (
    'State the decimal mark in the study file: decimal = "." or decimal = "," under [data], '
    'or decimal = [",", "."] for two files that differ.'
)
_MISSING_CODES = (-99, -99.9, -999, -999.9, -999.99, -9999, -99999, -999999, -888, -8888)
_OVERFLOW_CODES = (9999, 9999.9, 9999.99, 99999, 99999.9, 999999, 9999999)
# Read with a thousands separator, a result this many times the column's largest is more likely a slip.
_IMPLAUSIBLE = 20


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column's cells. `value` is NaN with a `side` where a limit is not stated, as in `<LoQ`."""

    heading: Heading
    texts: list[str]
    value: NDArray[np.float64]
    side: NDArray[np.int8]
    units: dict[str, str]


class Column:
    """A column's distinct cells, sorted into those that read only one way and those like `1,234`."""

    def __init__(self, table: Table, heading: Heading, texts: list[str], rows: NDArray[np.intp]) -> None:
        self.table, self.heading, self.texts, self.rows = table, heading, texts, rows
        distinct = dict.fromkeys(texts)
        self.plain = list(filter(_PLAIN.fullmatch, distinct))
        self.values = dict(zip(self.plain, _floats(self.plain, ",", "."), strict=True))
        rest = list(filterfalse(self.values.__contains__, distinct))
        stored = list(filter(_STORED.fullmatch, rest))
        self.values.update(zip(stored, _floats(stored, STORED_NUMBER, ""), strict=True))
        self.ambiguous = list(filter(_AMBIGUOUS.fullmatch, rest))
        self.cells: dict[str, Cell] = {}
        self.undecided: dict[str, dict[str, Cell]] = {}
        plain = "".join(self.plain)
        self.plain_marks = {mark for mark in ".," if mark in plain}
        self.other_marks: set[str] = set()
        self.unreadable: list[str] = []
        for text in filterfalse({*stored, *self.ambiguous}.__contains__, rest):
            self._sort(text)

    def _sort(self, text: str) -> None:
        marks = ".," if "." in text or "," in text else "."
        readings = {mark: cell for mark in marks if (cell := parse_cell(text, mark))}
        if not readings:
            self.unreadable.append(text)
            self.cells[text] = NO_RESULT
            return
        if len(set(readings.values())) > 1:
            self.undecided[text] = readings
            return
        self.cells[text] = next(iter(readings.values()))
        if len(readings) < len(marks):
            self.other_marks |= readings.keys()

    def error(self, text: str, problem: str) -> InputError:
        return self.table.cell_error(int(self.rows[self.texts.index(text)]), self.heading, text, problem)

    @property
    def problem(self) -> str:
        """Why these cells cannot be analysed, if one of them is not understood."""
        if not self.unreadable:
            return ""
        return str(self.error(self.unreadable[0], _why_unreadable(self.unreadable[0])))

    @property
    def marks(self) -> set[str]:
        """Numbers count first: a spreadsheet rewrites them in its locale but leaves `<0.5` alone."""
        return self.plain_marks or self.other_marks

    def refuse_mixed_marks(self, stated: str | None) -> None:
        if len(self.plain_marks | ({stated} if stated else set())) > 1:
            rarer = min(".,", key="".join(self.plain).count)
            odd = (".,".replace(stated, "")) if stated else rarer
            against = "decimal under [data] in the study file" if stated else "the rest of the column"
            raise self.error(
                next(text for text in self.plain if odd in text),
                f"does not have the same decimal mark as {against}. Correct one of them.",
            )

    def decimal_mark(self, file_marks: set[str]) -> str:
        """The mark for cells like `1,234`, from the cells that read only one way."""
        doubtful = [*self.ambiguous, *self.undecided]
        marks = self.marks or file_marks
        largest = max(filter(math.isfinite, map(abs, self.values.values())), default=0)
        if len(marks) == 1:
            (mark,) = marks
            slips = [
                text for text in self.ambiguous if mark not in text and 0 < largest * _IMPLAUSIBLE < 1000
            ]
            doubtful = slips + [text for text in self.undecided if self.other_marks - marks]
        else:
            mark = "."
            # Results grouped as 1.234 would come with others such as 987, or in a file of semicolons.
            if self.table.separator == "," or (self.table.separator != ";" and largest < 100):
                doubtful = [text for text in doubtful if "," in text]
        if doubtful:
            error = self.error(doubtful[0], f"could be a decimal or a number in the thousands. {_SETTING}")
            raise SettingNeeded(str(error), "decimal", ".,")
        return mark

    def numbers(self, mark: str) -> Numbers:
        decimals = [text for text in self.ambiguous if mark in text]
        thousands = [text for text in self.ambiguous if mark not in text]
        cells = self.cells | {text: readings[mark] for text, readings in self.undecided.items()}
        values = self.values | {text: cell.value for text, cell in cells.items()}
        values.update(zip(decimals, _floats(decimals, ",", "."), strict=True))
        values.update(zip(thousands, _floats(thousands, ".,".replace(mark, ""), ""), strict=True))
        value = np.fromiter(map(values.__getitem__, self.texts), np.float64, len(self.texts))
        sides = {text: cell.side for text, cell in cells.items() if cell.side}
        side = np.fromiter(map(sides.get, self.texts, repeat(0)), np.int8, len(self.texts))
        value[_failure_codes(value) & (side == 0) | (np.abs(value) >= FAILURE_CODE)] = np.nan
        units = {text: cell.unit for text, cell in cells.items() if cell.unit}
        return Numbers(self.heading, self.texts, value, side, units)


def _failure_codes(value: NDArray[np.float64]) -> NDArray[np.bool_]:
    """-999 and 99999 stand for no result, unless the analyte's other results come near them."""
    low, high = np.isin(value, _MISSING_CODES), np.isin(value, _OVERFLOW_CODES)
    others = value[~low & ~high & (np.abs(value) < FAILURE_CODE)]
    return (low & (value < 2 * others.min(initial=0))) | (high & (value > 10 * others.max(initial=0)))


def _floats(texts: list[str], old: str, new: str) -> list[float]:
    return list(map(float, " ".join(texts).replace(old, new).split()))


def _why_unreadable(text: str) -> str:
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
        "is not a result. Correct it to a number or a limit such as <0.5, or empty the cell if there is none."
    )


def read_numbers(columns: Sequence[Column], decimal: str | None) -> list[Numbers]:
    """Read all the results of one table, whose cells settle each other's decimal mark."""
    file_marks = set().union(*(column.marks for column in columns))
    numbers = []
    for column in columns:
        column.refuse_mixed_marks(decimal)
        doubtful = column.ambiguous or column.undecided
        numbers.append(column.numbers(decimal or (column.decimal_mark(file_marks) if doubtful else ".")))
    return numbers
