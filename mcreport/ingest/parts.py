"""Reading a table, whatever its layout, into parts: one method's results for one analyte."""

from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.censoring import Results, apply_flags
from mcreport.ingest.columns import group_columns
from mcreport.ingest.companions import flag_columns, sd_column, unit_columns
from mcreport.ingest.dataset import INVALID
from mcreport.ingest.headings import Heading
from mcreport.ingest.layout import NEITHER, Hints, Layout, Series
from mcreport.ingest.numbers import Column, Numbers, read_numbers
from mcreport.ingest.pooling import refuse_pooling
from mcreport.ingest.rows import analyte_rows, sample_rows
from mcreport.ingest.table import Table
from mcreport.ingest.times import read_times
from mcreport.ingest.values.cells import tidied
from mcreport.ingest.values.units import is_unit

T = TypeVar("T")


def pick(items: list[T], positions: NDArray[np.intp]) -> list[T]:
    return list(map(items.__getitem__, positions.tolist()))


class Export:
    """A table with its layout. `name` is the analyte's, for results that no column or heading names."""

    def __init__(self, table: Table, layout: Layout, hints: Hints, name: str = "") -> None:
        self.table, self.layout, self.hints, self.name = table, layout, hints, name
        self.samples = sample_rows(table, layout, hints)
        self.times = read_times(table, layout, self.samples.rows, hints)
        self.groups = {
            heading.text: self._cells(heading) for heading in group_columns(table, hints.study.data.subgroups)
        }
        numbering = next((heading for heading in table.headings if heading.is_replicate_number), None)
        self.replicate_numbers = self._cells(numbering) if numbering else None

    def _cells(self, heading: Heading) -> list[str]:
        return tidied(pick(self.table.column(heading), self.samples.rows))

    def _blocks(self) -> list[tuple[str, int, NDArray[np.intp]]]:
        """The positions among the sample rows of each analyte, and of each method if a column names it."""
        analytes = analyte_rows(self.table, self.layout.analyte, self.samples.rows)
        if not self.layout.method:
            return [(name, NEITHER, positions) for name, positions in analytes.items()]
        axes = np.array(
            [self.layout.axes.get(text.casefold(), NEITHER) for text in self._cells(self.layout.method)]
        )
        return [
            (name, axis, positions[axes[positions] == axis])
            for name, positions in analytes.items()
            for axis in np.unique(axes[positions]).tolist()
        ]

    def parts(self) -> list["Part"]:
        table, layout = self.table, self.layout
        column = cache(table.column)
        flags, units = flag_columns(table, layout), unit_columns(table, layout)
        sds = {series: sd_column(table, layout, series) for series in layout.series}
        placed: list[tuple[Part, Series, list[Column]]] = []
        for name, axis, positions in self._blocks():
            limits.enforce(len(positions), limits.MAX_PAIRS, "pairs for one analyte", table.place)
            rows = self.samples.rows[positions]
            for series in layout.series:
                own_axis = axis if series.axis is None else series.axis
                part = Part(self, name or series.analyte or self.name, own_axis, positions)
                wanted = [*series.results, *filter(None, [sds[series]])]
                cells = [Column(table, heading, pick(column(heading), rows), rows) for heading in wanted]
                placed.append((part, series, cells))
        numbers = iter(read_numbers([each for *_, cells in placed for each in cells], self.hints.decimal))
        for part, series, cells in placed:
            read = [next(numbers) for _ in cells]
            part.unreadable = next(filter(None, (each.problem for each in cells)), "")
            if sds[series]:
                part.take_sd(read.pop())
            for each in read:
                part.take_results(each, {heading: column(heading) for heading in flags[each.heading]})
            for heading in units[series]:
                written = tidied(list(dict.fromkeys(pick(column(heading), part.rows[~part.control]))))
                # A column headed "Unit" can also be the ward.
                part.units += [unit for unit in written if is_unit(unit) or ("/" in unit and len(unit) > 3)]
        parts = [part for part, *_ in placed]
        if not (layout.is_wide or layout.analyte) and self.hints.analyte is None and parts:
            used = {*layout.results, layout.sample, layout.method, *layout.times}
            unused = [each for each in table.headings if each not in used and each.text not in self.groups]
            values = np.where(parts[0].control, np.nan, parts[0].results[0].value)
            refuse_pooling(table, unused, parts[0].rows, parts[0].ids, values)
        return parts


@dataclass(eq=False)
class Part:
    """`positions` are among the export's sample rows. `unrequested` marks the empty cells of a wide table
    in rows that have other results. `unreadable` names a cell that is not understood, and `problem` is any
    other reason why the part cannot be analysed. With `calls`, the results are qualitative.
    """

    export: Export
    name: str
    axis: int
    positions: NDArray[np.intp]
    results: list[Results] = field(default_factory=list)
    sd: NDArray[np.float64] | None = None
    units: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unreadable: str = ""
    problem: str = ""
    calls: bool = False
    unrequested: NDArray[np.bool_] | None = None

    @property
    def rows(self) -> NDArray[np.intp]:
        return self.export.samples.rows[self.positions]

    @property
    def ids(self) -> list[str]:
        return pick(self.export.samples.ids, self.positions)

    @property
    def control(self) -> NDArray[np.bool_]:
        return self.export.samples.control[self.positions]

    @property
    def empty(self) -> NDArray[np.bool_]:
        values = np.array([results.value for results in self.results])
        return np.asarray((np.isnan(values) | (self.calls & (values == INVALID))).all(axis=0))

    def take_sd(self, sd: Numbers) -> None:
        self.sd = sd.value
        for at in np.flatnonzero((sd.value < 0) | (sd.side != 0))[:1]:
            problem = "is not a standard deviation. Correct it or empty the cell."
            self.problem = str(
                self.export.table.cell_error(int(self.rows[at]), sd.heading, sd.texts[at], problem)
            )

    def take_results(self, numbers: Numbers, flags: dict[Heading, list[str]]) -> None:
        try:
            results = apply_flags(self.export.table, numbers, flags, self.rows, self.notes)
        except InputError as error:
            self.problem = self.problem or str(error)
            results = apply_flags(self.export.table, numbers, {}, self.rows, self.notes)
        self.results.append(results)
        self.units += filter(None, [numbers.heading.unit])
        if numbers.units:
            texts = dict.fromkeys(pick(numbers.texts, np.flatnonzero(~self.control)))
            self.units += filter(None, map(numbers.units.get, texts))


def mark_unrequested(export: Export, parts: list[Part]) -> None:
    parts = [part for part in parts if part.export is export]
    has_result = np.zeros(len(export.samples.rows), bool)
    empties = []
    for part in parts:
        empty = np.zeros(len(part.positions), bool)
        gaps = [{at for at, code in results.codes.items() if not code} for results in part.results]
        empty[list(set.intersection(*gaps))] = True
        has_result[part.positions[~empty]] = True
        empties.append(empty)
    for part, empty in zip(parts, empties, strict=True):
        part.unrequested = empty & has_result[part.positions]
