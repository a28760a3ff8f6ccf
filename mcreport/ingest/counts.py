"""A table of counts at each level, as the table of single results that it stands for."""

import re
from collections.abc import Iterator
from itertools import repeat

import numpy as np

from mcreport.errors import InputError
from mcreport.ingest import columns, limits
from mcreport.ingest.count_columns import CountColumns, count_columns
from mcreport.ingest.headings import Heading
from mcreport.ingest.layout import Hints, Layout, Series, X, Y
from mcreport.ingest.needs import SettingNeeded
from mcreport.ingest.rows import analyte_rows
from mcreport.ingest.summaries import is_summary
from mcreport.ingest.table import NumberedRow, Table
from mcreport.ingest.values.cells import FRACTION, NO_RESULT, parse_cell, tidy

_WHOLE = re.compile(r"([0-9]{1,12})(?:[.,]0{1,2})?")
_BLANK = re.compile(r"blank|blanc|blanco|leerwert|ntc|neg(?:ative)?(?: control)?", re.IGNORECASE)


class CountedTable(Table):
    """A row for each result, under the number of the row that counted it."""

    layout: Layout


def expanded(table: Table, hints: Hints) -> Table:
    """The table itself, unless it holds counts."""
    found = count_columns(table, hints)
    return _Counts(table, found, hints).table_of_results() if found else table


class _Counts:
    def __init__(self, table: Table, found: CountColumns, hints: Hints) -> None:
        self.table, self.found = table, found
        self.groups = columns.group_columns(table, hints.study.data.subgroups)
        free = [
            each for each in table.headings if each not in (found.level, *found.kinds.values(), *self.groups)
        ]
        self.analyte = columns.one_named(table, hints.analyte, "analyte")
        if hints.analyte is None:
            self.analyte = columns.analyte_column(table, free, hints)
        self.cells = {heading: table.column(heading) for heading in table.headings}
        self.units = [each for each in free if each.is_unit]
        self.aside = [row for row in range(len(table.numbers)) if self._is_aside(row)]
        self.rows = sorted(set(range(len(table.numbers))) - set(self.aside))
        if hints.analyte is None:
            self._refuse_pooling([each for each in free if each != self.analyte])

    def _text(self, heading: Heading, row: int) -> str:
        return tidy(self.cells[heading][row])

    def _is_aside(self, row: int) -> bool:
        """A total, the header again, or a line of text."""
        level = self._text(self.found.level, row)
        counts = [self._text(heading, row) for heading in self.found.kinds.values()]
        label = level or self._text(self.table.headings[0], row)
        is_text = not any(counts) and parse_cell(level, ".") in (None, NO_RESULT)
        return is_text or is_summary(label) or counts == [each.text for each in self.found.kinds.values()]

    def _refuse_pooling(self, unused: list[Heading]) -> None:
        """The same levels under different entries of another column are different series."""
        series = [self.cells[each] for each in (self.found.level, self.analyte, *self.groups) if each]
        keys = [tuple(cells[row] for cells in series) for row in self.rows]
        for heading in unused if len(set(keys)) < len(keys) else ():
            if heading.is_context or heading.time_scale or columns.holds_results(self.table, heading):
                continue
            entries = [self._text(heading, row) for row in self.rows]
            if len(set(zip(keys, entries, strict=True))) > len(set(keys)) and not heading.is_personal:
                raise SettingNeeded(
                    f"{self.table.place}: the same levels come under different entries of column "
                    f'{heading.text!r}. To analyse each apart, put analyte = "{heading.text}" under [data] '
                    'in the study file. If they are all one series, put analyte = "".',
                    "analyte",
                    [heading.text, ""],
                )

    def _error(self, kind: str, row: int, problem: str) -> InputError:
        heading = self.found.kinds[kind]
        return self.table.cell_error(row, heading, self.cells[heading][row], problem)

    def _stated(self, row: int) -> dict[str, int]:
        counts: dict[str, int] = {}
        for kind, heading in self.found.kinds.items():
            text = self._text(heading, row)
            if kind == "positive" and self.found.fractions:
                if not (match := FRACTION.fullmatch(text)):
                    problem = "is not a count such as 19/20. Format the column as text and enter it again."
                    raise self._error(kind, row, problem)
                own = {"positive": int(match[1]), "total": int(match[2])}
            elif match := _WHOLE.fullmatch(text):
                own = {kind: int(match[1])}
            elif kind in ("equivocal", "invalid") and text in ("", "-"):
                own = {}
            else:
                raise self._error(kind, row, "is not a count. Give a whole number, with no separators.")
            if any(counts.setdefault(key, count) != count for key, count in own.items()):
                raise self._error(kind, row, "does not agree with the row's other total. Correct one.")
        return counts

    @property
    def _total_is_of_valid(self) -> bool:
        return "total" in self.found.kinds and "valid" in self.found.kinds["total"].words

    def _counts(self, row: int) -> dict[str, int]:
        """The number of each call. The total includes them all, unless it is headed as the valid ones."""
        counts = self._stated(row)
        if (total := counts.pop("total", None)) is None:
            return counts
        invalid, left = counts.get("invalid", 0), total - sum(counts.values())
        if "negative" not in counts:
            counts["negative"] = left + invalid * self._total_is_of_valid
            if counts["negative"] < 0:
                others = ", with the row's other counts," if len(counts) > 2 else ""
                problem = f"is{others} more than the total of {total:,}. Correct one."
                raise self._error("positive", row, problem)
        elif left not in (0, -invalid):
            problem = f"and the row's other counts do not add up to the total of {total:,}. Correct one."
            raise self._error("positive", row, problem)
        return counts

    def _level(self, row: int) -> str:
        heading, text = self.found.level, self._text(self.found.level, row)
        if not text:
            raise self.table.cell_error(
                row, heading, "", "gives no level. Write it on every row, 0 for a blank."
            )
        return "0" if _BLANK.fullmatch(text) else self.cells[heading][row]

    def table_of_results(self) -> CountedTable:
        table, level = self.table, self.found.level
        counts = [self._counts(row) for row in self.rows]
        sizes = np.array([sum(each.values()) for each in counts])
        for positions in analyte_rows(table, self.analyte, np.array(self.rows, np.intp)).values():
            remedy = "Check that the columns hold counts of results."
            limits.enforce(
                int(sizes[positions].sum()), limits.MAX_PAIRS, "pairs for one analyte", table.place, remedy
            )
        limits.enforce(int(sizes.sum()), limits.MAX_ROWS, "results", table.place)
        if not sizes.sum():
            raise InputError(f"{table.place} counts no results. Check that it was saved complete.")
        carried = [*filter(None, [self.analyte]), *self.groups, *self.units]
        names = [
            ("Sample", ""),
            (level.text, level.unit),
            ("Result", ""),
            *((each.text, "") for each in carried),
        ]
        sample, x, y, *others = headings = [Heading.parse(at, *name) for at, name in enumerate(names)]

        def rows() -> Iterator[NumberedRow]:
            for row, own in zip(self.rows, counts, strict=True):
                number, rest = int(table.numbers[row]), [self.cells[each][row] for each in carried]
                for call, count in own.items():
                    yield from repeat((number, [f"Row {number}", self._level(row), call, *rest]), count)

        results = CountedTable(table.place, headings, rows(), table.separator)
        results.notes = table.notes + self._notes(
            [row for row, size in zip(self.rows, sizes, strict=True) if not size]
        )
        series = Series(x.name, (x,), X), Series(y.name, (y,), Y)
        analyte = others[0] if self.analyte else None
        results.layout = Layout(series, (x.name, y.name), sample, analyte, (), counted=True)
        return results

    def _notes(self, uncounted: list[int]) -> list[str]:
        kinds = self.found.kinds
        note = f"Rows were read as counts at each level, with positives under {kinds['positive'].text!r}."
        if "invalid" in kinds and "negative" not in kinds and not self._total_is_of_valid:
            note += " The totals were taken to include the invalid results."
        unread = sorted(self.aside + uncounted)
        return [note, *[f"No results were counted from {self.table.row_list(unread)}."] * bool(unread)]
