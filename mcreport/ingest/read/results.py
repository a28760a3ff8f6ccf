"""One column's cells for one analyte and method, as values: numbers or calls, flags, units and limits."""

from collections.abc import Mapping
from decimal import Decimal

import numpy as np

from mcreport.display import as_given, counted, hint, listed
from mcreport.ingest.dataset import INVALID, NEGATIVE
from mcreport.ingest.labels import Floats, Mask, Rows
from mcreport.ingest.mapping import Flags, ResultColumn, Scale
from mcreport.ingest.measurements import Fault
from mcreport.ingest.read.rows import numbered
from mcreport.ingest.read.table import Table
from mcreport.ingest.values.cells import parse_cell, tidy
from mcreport.ingest.values.numbers import why_unreadable
from mcreport.ingest.values.words import call_of
from mcreport.study.decimal_marks import MARKS

SIDES = {"below": -1, "above": 1}
UNSTORED = (
    "is a formula that was saved without its value. Open the workbook in a spreadsheet program and save "
    "it again."
)
# A longer flag is free text, which could hold a name.
_LONGEST_PRINTED_FLAG = 8
# A result above this share of the others is among the column's highest. A judgement.
_AMONG_THE_HIGHEST = 0.9


def unstored_message(place: str, unstored: Mapping[int, frozenset[int]]) -> str:
    """The error message for the first formula that was saved without its value."""
    return f"{place}, row {min(map(min, unstored.values()))}: a cell {UNSTORED}"


def conversion_phrase(scale: Scale, unit: str) -> str:
    """The end of a note on what `converted` did to results that were written in `unit`."""
    written = f", written in {unit}," if unit else ""
    added = f", and {as_given(scale.offset)} was added" if scale.offset else ""
    return f"{written} were multiplied by {as_given(scale.factor or 1)}{added}."


def converted(values: Floats, scale: Scale) -> Floats:
    """The values times the scale's factor, plus its offset.

    The arithmetic is decimal, because rank fits decide ties on decimal values and 1.1 × 3 is not 3.3 in
    binary.
    """
    if not (scale.factor or scale.offset):
        return values
    distinct, places = np.unique(values, return_inverse=True)
    factor, offset = Decimal(repr(scale.factor or 1)), Decimal(repr(scale.offset or 0))
    return np.array([float(Decimal(repr(value)) * factor + offset) for value in distinct.tolist()])[places]


class ColumnResults:
    """The values of one column in some rows, after flags, conversion and limits.

    `remarks` holds what stood in place of each missing result, by position among `rows`.

    `faults` are reasons why the results cannot be used. Only `patients` can have them, not controls.
    """

    def __init__(
        self, table: Table, column: ResultColumn, scale: Scale, rows: Rows, patients: Mask, method: str
    ) -> None:
        self.table, self.column, self.rows, self.patients = table, column.column, rows, patients
        self.cells = table.raw(column.column)[rows]
        self.faults: list[Fault] = []
        self.notes: list[str] = []
        self.units: list[str] = []
        self.value: Floats = np.full(len(rows), np.nan)
        self.side = np.zeros(len(rows), np.int8)
        if unstored := table.unstored.get(column.column):
            self._refuse(numbered(table, unstored)[rows], UNSTORED)
        unknown = self._read_numbers(column, scale) if scale.calls is None else self._read_calls(scale.calls)
        missing = (
            ~(self.value >= NEGATIVE) if scale.calls is not None else np.isnan(self.value) & (self.side == 0)
        )
        self.remarks = {at: tidy(self.cells.at(at)) for at in np.flatnonzero(missing).tolist()}
        # Such text could be anything, a name included.
        private = unknown | (missing & self.cells.where(scale.cells.__contains__)) if scale.cells else unknown
        self.remarks.update(dict.fromkeys(np.flatnonzero(private & missing).tolist(), "not a result"))
        # A flag says that a result is beyond a limit, but the number beside it need not be that limit.
        self._unsure = np.zeros(len(rows), bool)
        for flags in column.flags:
            unknown &= ~self._apply(flags, scale.calls is not None)
        for at in np.flatnonzero(unknown & patients)[:1]:
            problem = (
                why_unreadable(self.cells.at(at)) if scale.calls is None else _unknown_word(scale.analyte)
            )
            self.faults.insert(0, table.fault(rows[at], self.column, problem))
        if scale.calls is None:
            self.value = converted(self.value, scale)
            self._give_limits(scale.interval, method)

    def _refuse(self, where: Mask, problem: str, column: int | None = None) -> None:
        for at in np.flatnonzero(where & self.patients)[:1]:
            self.faults.append(
                self.table.fault(self.rows[at], self.column if column is None else column, problem)
            )

    def _read_numbers(self, column: ResultColumn, scale: Scale) -> Mask:
        numbers, codes = self.table.parsed(self.column), self.cells.codes
        self.value, self.side = numbers.value[scale.decimal or column.decimal][codes], numbers.side[codes]
        unknown = numbers.unreadable[codes]
        for number in scale.missing:
            self.value[(self.value == number) & (self.side == 0)] = np.nan
        for meaning in set(scale.cells.values()):
            texts = {text for text, own in scale.cells.items() if own == meaning}
            where = self.cells.where(texts.__contains__)
            self.value[where], self.side[where], unknown[where] = np.nan, SIDES.get(meaning, 0), False
        if numbers.units:
            self.units = list(
                filter(None, map(numbers.units.get, dict.fromkeys(codes[self.patients].tolist())))
            )
        return unknown

    def _read_calls(self, calls: dict[str, float]) -> Mask:
        cells = self.cells.compacted()
        self.value = np.array([calls.get(text, np.nan) for text in cells.texts])[cells.codes]
        return ~cells.where(calls.__contains__)

    def _apply(self, flags: Flags, qualitative: bool) -> Mask:
        """Apply one column of flags. Returns the results that it withdraws."""
        entries = self.table.labels(flags.column)[self.rows]
        withdrawn = np.zeros(len(self.rows), bool)
        for flag, where in entries.groups().items():
            meaning = flags.meanings[flag]
            if meaning == "faulty":
                withdrawn[where] = True
                self.value[where] = INVALID if qualitative and call_of(flag) == INVALID else np.nan
                self.side[where] = 0
                known = len(flag) <= _LONGEST_PRINTED_FLAG or parse_cell(flag, ".")
                remark = (
                    "marked not valid"
                    if flags.role == "valid"
                    else f"flagged {flag if known else 'as faulty'}"
                )
                self.remarks.update(dict.fromkeys(where.tolist(), remark))
            elif meaning in SIDES and not qualitative:
                self._censor(flags, flag, entries.codes == entries.codes[where[0]], SIDES[meaning])
        return withdrawn

    def _censor(self, flags: Flags, flag: str, where: Mask, sign: int) -> None:
        self._refuse(where & (self.side == -sign), "contradicts the result. Correct one.", flags.column)
        where = where & (self.side == 0)
        bounds = {cell.value for mark in MARKS if (cell := parse_cell(flag, mark)) and cell.side}
        bounds = {bound for bound in bounds if not np.isnan(bound)}
        if len(bounds) > 1:
            self._refuse(where, "can be read two ways. Write it with no thousands separator.", flags.column)
        elif bounds:
            self.value[where] = bounds.pop()
        elif flags.role == "censored" and flag not in ("<", ">"):
            where &= ~np.isnan(self.value)
            if flag.casefold() not in ("left", "below", "right", "above") and where.any():
                self._refuse_upper_limit(flags, where)
        else:
            self._unsure |= where
        self.side[where] = sign

    def _refuse_upper_limit(self, flags: Flags, where: Mask) -> None:
        """Refuse a plain yes, which means "below", beside one of the column's highest results."""
        top = self.value[where].max()
        if np.sum(self.value[~where] < top) > max(2, _AMONG_THE_HIGHEST * np.sum(~where)):
            problem = (
                "means below the limit, but this is among the highest results. Use < and > in this column."
            )
            self._refuse(where & (self.value == top), problem, flags.column)

    def _give_limits(self, interval: tuple[float, float] | None, method: str) -> None:
        """Give a limit to each result that lacks one, from the method's measuring interval.

        A flagged number is either the limit or a reading beyond it, so the weaker of the two bounds is true
        in both cases. With no interval it is taken as the limit only if every such flag has the same number.
        """
        value = self.value
        for end, (word, sign) in enumerate(SIDES.items()):
            where = self.patients & (self.side == sign) & (self._unsure | np.isnan(value))
            if not where.any():
                continue
            if interval:
                value[where] = (np.fmax if sign < 0 else np.fmin)(value[where], interval[end])
            elif (doubtful := where & ~((value == value[where][0]) & (value > 0))).any():
                self._refuse(
                    doubtful,
                    f"is marked {word} a limit that the file does not give. Give the measuring interval"
                    + hint(" (measuring_interval = [lowest, highest])")
                    + f" for the {method} method"
                    + hint(" in the study file")
                    + ", or write the limit in the cell, as in <0.5.",
                )
                continue
            bounds = listed(["<>"[end] + as_given(limit) for limit in np.unique(value[where])], 3)
            source = "from the measuring interval" if interval else "the number beside the flag"
            self.notes.append(
                f"In column {self.table.title(self.column)}, {counted(int(where.sum()), 'result')} became "
                f"{bounds}, {source}."
            )


def _unknown_word(analyte: str) -> str:
    return (
        "is not a known qualitative result. Correct it, or list it"
        + hint(f' under [analytes."{analyte}".words] in the study file')
        + " as positive, negative, equivocal or invalid."
    )
