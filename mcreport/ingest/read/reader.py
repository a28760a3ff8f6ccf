"""Following a mapping through its tables, to one long table of measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mcreport.display import counted
from mcreport.ingest.files.grid import DataFile
from mcreport.ingest.labels import Floats, Labels, Mask, Rows
from mcreport.ingest.mapping import Mapping, ResultSet, Scale, SeriesKey, TableMapping
from mcreport.ingest.measurements import Fault, Measurements, Series, Status
from mcreport.ingest.read.counts import single_results
from mcreport.ingest.read.results import ColumnResults, conversion_phrase, converted
from mcreport.ingest.read.rows import identical_rows, numbered, sample_rows, series_rows, titles_above
from mcreport.ingest.read.table import Table, table_in
from mcreport.ingest.read.times import read_times
from mcreport.ingest.values.units import is_unit

TITLES = "Title"


@dataclass(frozen=True, eq=False)
class _SeriesValues:
    """One series, with a row for each source row and a column for each replicate."""

    series: Series
    rows: Rows
    value: Floats
    side: NDArray[np.int8]
    sd: Floats
    remarks: dict[int, str]

    @property
    def blank(self) -> Mask:
        cells = np.zeros(self.value.size, bool)
        cells[[at for at, remark in self.remarks.items() if not remark]] = True
        return np.asarray((cells.reshape(self.value.shape) & (self.side == 0)).all(axis=1))


class _Source:
    """A table, with what holds for all the results in each of its rows."""

    def __init__(self, table: Table, mapping: TableMapping, first_line: int) -> None:
        self.table, self.mapping, self.first_line = table, mapping, first_line
        size, rows = len(table.numbers), sample_rows(table, mapping)
        self.control = numbered(table, mapping.controls)
        self.identical = identical_rows(table, mapping) if mapping.identical_once else np.zeros(size, bool)
        self.has_result = np.zeros(size, bool)
        self.run = read_times(table, mapping.time, rows) if mapping.time else np.full(size, np.nan)
        self.sample = Labels.repeated("", size)
        if mapping.sample is not None:
            ids = table.labels(mapping.sample)[rows].compacted()
            self.sample = Labels(ids.texts, self.sample.codes)
            self.sample.codes[rows] = ids.codes
        self.groups = {table.keys[column]: table.labels(column) for column in mapping.subgroups}
        if mapping.titles and not mapping.titles_are_analytes:
            self.groups[TITLES] = titles_above(table, mapping.titles)

    def entries(self, key: SeriesKey, scale: Scale, rows: Rows) -> _SeriesValues:
        results, patients = self.mapping.results[key.results], ~self.control[rows]
        columns = [
            ColumnResults(self.table, each, scale, rows, patients, key.method) for each in results.columns
        ]
        faults = [fault for each in columns for fault in each.faults]
        sd = np.full(len(rows), np.nan)
        if results.sd and scale.calls is None:
            spread = ColumnResults(self.table, results.sd, Scale(""), rows, patients, key.method)
            problem = "is not a standard deviation. Correct it or empty the cell."
            bad = rows[(spread.value < 0) | (spread.side != 0)]
            faults += [self.table.fault(row, results.sd.column, problem) for row in bad[:1]] + spread.faults
            sd = converted(spread.value, replace(scale, offset=None))
        units = [] if scale.calls else self._units(results, columns, rows[patients])
        remarks = {
            row * len(columns) + at: remark
            for at, each in enumerate(columns)
            for row, remark in each.remarks.items()
        }
        notes = [*scale.notes, *_conversion(scale, key.method, units), *(n for c in columns for n in c.notes)]
        if faulty := sum(remark.startswith(("flagged", "marked")) for remark in remarks.values()):
            notes.append(f"Set aside, as flagged by the {key.method} method: {counted(faulty, 'result')}.")
        series = Series(
            analyte=scale.analyte,
            method=key.method,
            table=key.table,
            place=self.table.place,
            span=slice(0),
            width=len(columns),
            calls=scale.calls is not None,
            separate=scale.separate,
            units=tuple(units),
            converted=bool(scale.factor or scale.offset),
            fault=faults[0] if faults else Fault(scale.problem) if scale.problem else None,
            notes=tuple(notes),
        )
        value, side = (
            np.column_stack([getattr(each, name) for each in columns]) for name in ("value", "side")
        )
        entries = _SeriesValues(series, rows, value, side, sd, remarks)
        self.has_result[rows[~entries.blank]] = True
        return entries

    def _units(self, results: ResultSet, columns: list[ColumnResults], rows: Rows) -> list[str]:
        units = [each.unit for each in results.columns] + [unit for each in columns for unit in each.units]
        for column in results.unit_columns:
            # Any other text could be a ward or a name.
            units += filter(is_unit, self.table.labels(column)[rows].distinct())
        return list(filter(None, dict.fromkeys(units)))

    def status(self, entries: _SeriesValues) -> NDArray[np.int8]:
        rows = entries.rows
        status = np.where(np.isnan(entries.value), Status.NO_RESULT, Status.RESULT).astype(np.int8)
        status[self.identical[rows]] = Status.IDENTICAL
        status[self.control[rows]] = Status.CONTROL
        if self.mapping.is_wide:
            status[entries.blank & self.has_result[rows]] = Status.UNREQUESTED
        return status.ravel()


def _conversion(scale: Scale, method: str, units: list[str]) -> list[str]:
    if scale.calls or not (scale.factor or scale.offset):
        return []
    return [f"The {method} method's results" + conversion_phrase(scale, units[0] if units else "")]


def table_of(files: Sequence[DataFile], mapping: TableMapping) -> Table:
    """The mapped table as it stands in the file, before any counts are expanded."""
    return table_in(
        next(grid for grid in files[mapping.file].grids if grid.name == mapping.sheet), mapping.region
    )


def read(files: Sequence[DataFile], mapping: Mapping) -> Measurements:
    """Read every series that the mapping lists into one long table."""
    found: list[tuple[_Source, _SeriesValues]] = []
    lines = 0
    for position, own in enumerate(mapping.tables):
        table = table_of(files, own)
        source = _Source(single_results(table, own.counts) if own.counts else table, own, lines)
        lines += len(source.table.numbers)
        for key, rows in series_rows(source.table, own, position):
            if key in mapping.series:
                found.append((source, source.entries(key, mapping.series[key], rows)))
    return _long_table(found)


def _long_table(found: list[tuple[_Source, _SeriesValues]]) -> Measurements:
    sources, parts = [source for source, _ in found], [entries for _, entries in found]
    placed = [(source, np.repeat(each.rows, each.series.width)) for source, each in found]
    sizes = [each.value.size for each in parts]
    starts = np.cumsum([0, *sizes]).tolist()
    remarks = {
        start + at: text
        for start, each in zip(starts, parts, strict=False)
        for at, text in each.remarks.items()
    }
    written = Labels.of(["", *remarks.values()])
    remark = Labels(written.texts, np.zeros(starts[-1], np.int32))
    remark.codes[list(remarks)] = written.codes[1:]
    series = tuple(
        replace(each.series, span=slice(start, start + size))
        for each, start, size in zip(parts, starts, sizes, strict=False)
    )
    of_series = np.repeat(np.arange(len(series)), sizes)
    return Measurements(
        row=np.concatenate([source.table.numbers[rows] for source, rows in placed]),
        line=np.concatenate([source.first_line + rows for source, rows in placed]).astype(np.int32),
        sample=Labels.joined(source.sample[rows] for source, rows in placed),
        analyte=Labels.of([each.analyte for each in series])[of_series],
        method=Labels.of([each.method for each in series])[of_series],
        run=np.concatenate([source.run[rows] for source, rows in placed]),
        replicate=np.concatenate(
            [np.tile(np.arange(1, each.series.width + 1, dtype=np.int16), len(each.rows)) for each in parts]
        ),
        value=np.concatenate([each.value.ravel() for each in parts]),
        side=np.concatenate([each.side.ravel() for each in parts]),
        sd=np.concatenate([np.repeat(each.sd, each.series.width) for each in parts]),
        status=np.concatenate([source.status(entries) for source, entries in found]),
        remark=remark,
        groups={
            name: Labels.joined(
                source.groups[name][rows] if name in source.groups else Labels.repeated("", len(rows))
                for source, rows in placed
            )
            for name in dict.fromkeys(name for source in sources for name in source.groups)
        },
        series=series,
    )
