"""A table with each sample's two results on one row, as one set of pairs for each analyte."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mcreport.display import counted, listed
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.censoring import Results, apply_flags, settle_limits
from mcreport.ingest.columns import Layout
from mcreport.ingest.companions import flag_columns, sd_column, unit_columns
from mcreport.ingest.dataset import AnalyteData, Dataset, Readings, RowStatus, Source
from mcreport.ingest.headings import shared_name
from mcreport.ingest.numbers import Numbers, read_numbers
from mcreport.ingest.replicates import averaged, merged
from mcreport.ingest.rows import analyte_rows, refuse_oversize, sample_rows, tidied
from mcreport.ingest.table import Table
from mcreport.ingest.times import read_times
from mcreport.ingest.units import is_unit, unit_key
from mcreport.study.settings import Analyte, Study

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class _Method:
    axis: str
    role: str
    results: list[Results]
    sd: Numbers | None


def _pick(items: list[T], positions: NDArray[np.intp]) -> list[T]:
    return items if len(positions) == len(items) else list(map(items.__getitem__, positions.tolist()))


def read_pairs(table: Table, layout: Layout, study: Study, name: str, sources: tuple[Source, ...]) -> Dataset:
    """`name` is the analyte's if neither the table nor the study has a better one."""
    refuse_oversize(table, layout.analyte)
    reader = _Reader(table, layout, study)
    groups = analyte_rows(table, layout.analyte, reader.samples.rows)
    if len(study.analytes) == 1:
        (name,) = study.analytes
    else:
        name = shared_name(layout.x.label, layout.y.label) or name
        name = name.capitalize() if name.islower() else name
    analytes = [reader.analyte(own or name, chosen) for own, chosen in groups.items()]
    if controls := int(reader.samples.control.sum()):
        reader.notes.append(
            f"Set aside as controls or calibrators: {counted(controls, 'row')}. "
            "To use them, put keep_controls = true under [data] in the study file."
        )
    if not any("paired" in analyte.status for analyte in analytes):
        raise InputError(
            f"{table.place} has no sample with a result in both {layout.x.label!r} and {layout.y.label!r}. "
            + (reader.notes[-1] if controls else "Check the file, or name other columns with --x and --y.")
        )
    return Dataset(analytes, layout.x.label, layout.y.label, sources, tuple(dict.fromkeys(reader.notes)))


class _Reader:
    def __init__(self, table: Table, layout: Layout, study: Study) -> None:
        self.table, self.layout, self.study = table, layout, study
        self.samples = sample_rows(table, layout, study.data.keep_controls)
        self.notes = [*table.notes, *layout.notes, *self.samples.notes]
        rows = self.samples.rows
        sds = [sd_column(table, method) for method in (layout.x, layout.y)]
        wanted = [*layout.results, *filter(None, sds)]
        texts = [(heading, _pick(table.column(heading), rows)) for heading in wanted]
        numbers = dict(zip(wanted, read_numbers(table, texts, rows, study.data.decimal), strict=True))
        flags = flag_columns(table, layout)
        self.methods = [
            _Method(
                axis,
                role,
                [apply_flags(table, numbers[each], flags[each], rows, self.notes) for each in method.results],
                self._checked_sd(numbers[sd]) if sd else None,
            )
            for axis, role, method, sd in zip(
                "xy", ("comparative", "candidate"), (layout.x, layout.y), sds, strict=True
            )
        ]
        self.unit_columns = [tidied(_pick(table.column(each), rows)) for each in unit_columns(table, layout)]
        self.times = read_times(table, layout, rows, study.data)
        self.notes += filter(None, [self.times.note])
        numbered = any(heading.is_replicate_number for heading in table.headings)
        self.repeats = study.data.repeats or ("replicates" if numbered else None)
        if self.samples.private or (not layout.sample and any(each.is_personal for each in table.headings)):
            self.notes.append(
                "Samples are numbered in file order, because names and patient numbers are not printed."
            )

    def _checked_sd(self, sd: Numbers) -> Numbers:
        for at in np.flatnonzero((sd.value < 0) | (sd.side != 0))[:1]:
            problem = "is not a standard deviation. Correct it or empty the cell."
            raise self.table.cell_error(int(self.samples.rows[at]), sd.heading, sd.texts[at], problem)
        return sd

    def analyte(self, name: str, chosen: NDArray[np.intp]) -> AnalyteData:
        limits.enforce(len(chosen), limits.MAX_PAIRS, "pairs for one analyte", self.table.place)
        name = next((known for known in self.study.analytes if known.casefold() == name.casefold()), name)
        settings = self.study.analytes.get(name, Analyte())
        ids, control = _pick(self.samples.ids, chosen), self.samples.control[chosen]
        members = self._repeated_rows(ids, control, chosen)
        x, y = (self._readings(method, settings, chosen, members) for method in self.methods)
        first = np.arange(len(chosen)) if members is None else members[:, 0]
        status: list[RowStatus] = ["paired"] * len(first)
        remark = [""] * len(first)
        for at in np.flatnonzero(np.isnan(x.value) | np.isnan(y.value)).tolist():
            status[at] = "no-result"
            remark[at] = "; ".join(
                _why_missing(method, int(chosen[first[at]]))
                for method, readings in zip(self.methods, (x, y), strict=True)
                if np.isnan(readings.value[at])
            )
        for at in np.flatnonzero(control[first]).tolist():
            status[at], remark[at] = "control", "control or calibrator"
        sample = self._printed_ids(_pick(ids, first), chosen[first])
        unit = self._unit(name, settings, chosen[~control])
        time = self._time(
            chosen[members.max(axis=1) if members is not None and self.repeats == "last" else first]
        )
        problem = self.times.note if time is None else ""
        return AnalyteData(name, unit, sample, x, y, status, remark, time, self.times.scale, problem)

    def _time(self, positions: NDArray[np.intp]) -> NDArray[np.float64] | None:
        if self.times.values is None:
            return None
        time = self.times.values[positions]
        return time - np.fmin.reduce(time) if self.times.scale == "days" else time

    def _readings(
        self, method: _Method, settings: Analyte, chosen: NDArray[np.intp], members: NDArray[np.intp] | None
    ) -> Readings:
        interval = (
            getattr(settings, method.role).measuring_interval
            or getattr(self.study, method.role).measuring_interval
        )
        patients = chosen[~self.samples.control[chosen]]
        for results in method.results:
            settle_limits(self.table, results, self.samples.rows, patients, interval, method.role, self.notes)
        values = np.column_stack([results.value[chosen] for results in method.results])
        sides = np.column_stack([results.side[chosen] for results in method.results]) * ~np.isnan(values)
        sd = method.sd.value[chosen] if method.sd else None
        if members is None or self.repeats is None:
            return averaged(values, sides, sd)
        return merged(values, sides, sd, members, self.repeats)

    def _repeated_rows(
        self, ids: list[str], control: NDArray[np.bool_], chosen: NDArray[np.intp]
    ) -> NDArray[np.intp] | None:
        """Each sample's positions, padded with −1, or None if no ID is repeated."""
        if (
            self.repeats == "separate"
            or not self.layout.sample
            or len(set(map(str.casefold, ids))) == len(ids)
        ):
            return None
        groups: dict[str | int, list[int]] = {}
        for at, (text, is_control) in enumerate(zip(ids, control.tolist(), strict=True)):
            groups.setdefault(at if is_control or not text else text.casefold(), []).append(at)
        repeated = [group for group in groups.values() if len(group) > 1]
        if not repeated:
            return None
        if self.repeats is None:
            shown = "one sample ID" if self.samples.private else f"sample {ids[repeated[0][0]][:40]!r}"
            raise InputError(
                f"{self.table.place}, column {self.layout.sample.text!r}: {shown} is in "
                f"{self.table.row_list(self.samples.rows[chosen[repeated[0]]].tolist())} "
                f"({counted(len(repeated), 'ID')} repeated in all). Say what such rows are under [data] "
                'in the study file: repeats = "first" or "last" to keep one run, "replicates" to average '
                'them, or "separate" for different samples. If a column names their analytes, head it '
                '"analyte".'
            )
        most = max(map(len, repeated))
        remedy = "Check that the column holds sample IDs."
        limits.enforce(most, limits.MAX_REPEATS, "rows for one sample", self.table.place, remedy)
        done = (
            "were averaged as replicates"
            if self.repeats == "replicates"
            else f"gave their {self.repeats} result"
        )
        self.notes.append(
            f"Repeated rows {done}: {sum(map(len, repeated)):,} rows for {counted(len(repeated), 'sample')}."
        )
        members = np.full((len(groups), most), -1, np.intp)
        for sample, group in enumerate(groups.values()):
            members[sample, : len(group)] = group
        return members

    def _printed_ids(self, ids: list[str], positions: NDArray[np.intp]) -> list[str]:
        if self.samples.private or not self.layout.sample:
            return list(map(str, range(1, len(ids) + 1)))
        if all(ids):
            return ids
        numbers = self.table.numbers[self.samples.rows[positions]].tolist()
        return [text or f"Row {number}" for text, number in zip(ids, numbers, strict=True)]

    def _unit(self, name: str, settings: Analyte, chosen: NDArray[np.intp]) -> str:
        units = []
        for method in self.methods:
            for numbers in (results.numbers for results in method.results):
                units.append(numbers.heading.unit)
                if numbers.units:
                    units += [
                        numbers.units.get(text, "") for text in dict.fromkeys(_pick(numbers.texts, chosen))
                    ]
        for column in self.unit_columns:
            written = list(dict.fromkeys(_pick(column, chosen)))
            # A column headed "Unit" can also be the ward.
            units += filter(is_unit, written)
        distinct = list({unit_key(unit): unit for unit in reversed(units) if unit}.values())[::-1]
        if len(distinct) > 1:
            raise InputError(
                f"{self.table.place}: the results for {name} are in different units, {listed(distinct)}. "
                "Convert them to one unit."
            )
        if distinct and is_unit(settings.unit) and unit_key(settings.unit) != unit_key(distinct[0]):
            raise InputError(
                f"{self.table.place}: the results for {name} are in {distinct[0]}, but its unit in the "
                f"study is {settings.unit}. Give the results, the limits and the allowance in one unit."
            )
        # In capitals µmol/L starts with a Greek Mu, which would print as if it were MMOL/L.
        return next(filter(None, units), "").replace("\u039c", "µ")


def _why_missing(method: _Method, position: int) -> str:
    codes = [results.codes.get(position) for results in method.results]
    if all(code is None for code in codes) or {results.side[position] for results in method.results} >= {
        -1,
        1,
    }:
        return f"{method.axis}: replicates both below and above the measuring interval"
    written = [code for code in codes if code and code.casefold() not in ("nan", "none", "<na>")]
    return f"{method.axis}: {', '.join(dict.fromkeys(written)) or 'empty'}"
