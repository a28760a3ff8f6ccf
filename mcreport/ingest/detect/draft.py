"""A table's mapping while it is being proposed, with the notes and questions that arise."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcreport.errors import Answer, Cells, Question
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.detect.layout import ColumnSet, TableLayout
from mcreport.ingest.labels import Floats, Labels, Mask, Rows
from mcreport.ingest.mapping import ResultColumn, Scale, SeriesKey, TableMapping, axis_of
from mcreport.ingest.read.rows import numbered

# Enough to show what a question is about.
_MOST_ROWS_NAMED = 100


@dataclass(eq=False)
class Draft:
    """One table's mapping so far, with its notes and open questions.

    `name` is the analyte's, for results that no column or heading names, and `source` is the table as it
    stands in the file. `found` are keys of the study file that were settled beyond doubt. `titles` are the
    lines of text between blocks of rows, by row number. `unknown_flags` each come with their place.
    """

    table: HeadedTable
    layout: TableLayout
    source: HeadedTable
    name: str
    mapping: TableMapping
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    found: dict[str, Any] = field(default_factory=dict)
    titles: dict[int, str] = field(default_factory=dict)
    unknown_flags: dict[str, str] = field(default_factory=dict)

    def choose(self, **choices: Any) -> None:
        """Set these fields of the mapping."""
        self.mapping = replace(self.mapping, **choices)

    def choose_marks(self, marks: dict[int, str]) -> None:
        """Give each column of results or SDs its decimal mark, which is a point if `marks` has none."""

        def marked(column: ResultColumn) -> ResultColumn:
            return replace(column, decimal=marks.get(column.column, "."))

        self.choose(
            results=tuple(
                replace(each, columns=tuple(map(marked, each.columns)), sd=each.sd and marked(each.sd))
                for each in self.mapping.results
            )
        )

    def ask(self, text: str, *answers: Answer, rows: ArrayLike = (), columns: Sequence[int] = ()) -> None:
        """Add a question about the table. `rows` are positions in it."""
        self.questions.append(Question(text, answers, self.cells_at(rows, columns)))

    def cells_at(self, rows: ArrayLike, columns: Sequence[int] = ()) -> Cells:
        """The cells at these positions, for a question to point to."""
        numbers = self.table.cells.numbers[np.asarray(rows, int)[:_MOST_ROWS_NAMED]]
        return Cells(self.source.place, numbers.tolist(), columns)

    @property
    def patients(self) -> Mask:
        """The rows that are samples and not controls."""
        return ~numbered(self.table.cells, self.mapping.skipped | self.mapping.controls)

    @property
    def unused(self) -> list[Heading]:
        """The columns with no role, of which the study file says nothing."""
        used = {column for column, _ in self.mapping.roles()}
        return [heading for heading in self.table.unstated if heading.column not in used]

    def positions(self, numbers: NDArray[np.int32]) -> Rows:
        """The positions in the table of the rows with these numbers."""
        return np.searchsorted(self.table.cells.numbers, numbers)


@dataclass(eq=False)
class DraftSeries:
    """One method's results under one label. `rows` are the patients' among them."""

    draft: Draft
    key: SeriesKey
    rows: Rows
    scale: Scale

    @property
    def axis(self) -> int:
        """X, Y or NEITHER."""
        return axis_of(self.key.method)

    @property
    def columns(self) -> ColumnSet:
        """The columns that hold the results."""
        return self.draft.layout.series[self.key.results]

    @cached_property
    def cells(self) -> list[Labels]:
        """The results as written, for each replicate."""
        return [self.draft.table.cells.raw(heading.column)[self.rows] for heading in self.columns.results]

    @property
    def values(self) -> Floats:
        """The results as numbers, with a column for each replicate."""
        table, columns = self.draft.table.cells, self.draft.mapping.results[self.key.results].columns
        both = zip(columns, self.cells, strict=True)
        return np.column_stack(
            [
                table.parsed(each.column).value[self.scale.decimal or each.decimal][cells.codes]
                for each, cells in both
            ]
        )

    @cached_property
    def sides(self) -> NDArray[np.int8]:
        """−1 for a result below a limit and +1 above, with a column for each replicate."""
        both = zip(self.columns.results, self.cells, strict=True)
        return np.column_stack(
            [self.draft.table.cells.parsed(each.column).side[cells.codes] for each, cells in both]
        )

    @cached_property
    def exact(self) -> Floats:
        """As `values`, with NaN for limits and for results that a flag withdraws or censors."""
        exact = np.where(self.sides == 0, self.values, np.nan)
        for values, column in zip(exact.T, self.draft.mapping.results[self.key.results].columns, strict=True):
            for flags in column.flags:
                usable = {flag for flag, meaning in flags.meanings.items() if meaning == "use"}
                values[~self.draft.table.cells.labels(flags.column)[self.rows].where(usable.__contains__)] = (
                    np.nan
                )
        return exact

    @property
    def has_unit(self) -> bool:
        """Whether a heading, a cell or a column of units gives a unit."""
        table, results = self.draft.table.cells, self.draft.mapping.results[self.key.results]
        beside = any(any(table.labels(column)[self.rows].distinct()) for column in results.unit_columns)
        return beside or any(each.unit or table.parsed(each.column).units for each in results.columns)

    def note(self, sentence: str) -> None:
        """Add a note on how the series was read."""
        self.scale = replace(self.scale, notes=(*self.scale.notes, sentence))

    def refuse(self, problem: str) -> None:
        """Mark the series as unusable. The first problem is the one reported."""
        self.scale = replace(self.scale, problem=self.scale.problem or problem)
