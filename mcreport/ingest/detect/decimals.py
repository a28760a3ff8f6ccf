"""Inferring which mark is the decimal one in results such as `1,234`, from the other results."""

from collections.abc import Iterable

import numpy as np

from mcreport.display import hint
from mcreport.errors import Answer, Question
from mcreport.ingest.detect.draft import Draft, DraftSeries
from mcreport.ingest.labels import Rows
from mcreport.study.decimal_marks import MARKS, other_mark

# Read with a thousands separator, a result this many times the column's largest is more likely a slip.
_IMPLAUSIBLE = 20
# Results grouped as 1.234 come with others such as 987.
_NEAR_A_THOUSAND = 100


class _Cells:
    """One analyte's cells in one column."""

    def __init__(self, draft: Draft, column: int, rows: Rows) -> None:
        self.table, self.column, self.rows = draft.table.cells, column, rows
        self.numbers, self.codes = self.table.parsed(column), self.table.raw(column).codes[rows]
        self.plain, self.mark = self.numbers.plain[self.codes], self.numbers.mark[self.codes]
        self.plain_marks, self.other_marks = (
            {mark for mark in MARKS if (self.mark[where] == mark).any()}
            for where in (self.plain, ~self.plain)
        )

    @property
    def marks(self) -> set[str]:
        """The decimal marks that the cells show.

        Plain numbers count first: a spreadsheet rewrites them in its locale but leaves `<0.5` alone.
        """
        return self.plain_marks or self.other_marks

    def refuse_mixed_marks(self, stated: str | None) -> None:
        """Refuse plain numbers whose decimal marks differ from each other or from the stated one."""
        if len(self.plain_marks | ({stated} if stated else set())) > 1:
            odd = other_mark(stated) if stated else min(MARKS, key=lambda mark: np.sum(self.mark == mark))
            against = (
                hint("decimal under [data] in the study file", "the one that was chosen")
                if stated
                else "the rest of the column"
            )
            problem = f"does not have the same decimal mark as {against}. Correct one of them."
            raise self.table.error(self.rows[self.plain & (self.mark == odd)][0], self.column, problem)

    def settle(self, ambiguous: Rows, file_marks: set[str], separator: str) -> tuple[str, Rows]:
        """The likelier mark, and the rows that it leaves in doubt.

        `ambiguous` are positions among the cells.
        """
        point, comma = (self.numbers.value[mark][self.codes] for mark in MARKS)
        largest = np.abs(point[self.plain & (point == comma)]).max(initial=0)
        has_comma = np.abs(point[ambiguous]) > np.abs(comma[ambiguous])
        marks = self.marks or file_marks
        if len(marks) == 1:
            (mark,) = marks
            slip = (has_comma == (mark == ".")) & (0 < largest * _IMPLAUSIBLE < 1000)
            doubtful = np.where(self.plain[ambiguous], slip, bool(self.other_marks - marks))
        else:
            mark, doubtful = ".", has_comma | (separator == ";" or largest >= _NEAR_A_THOUSAND)
        return mark, self.rows[ambiguous[doubtful]]


def decimal_marks(draft: Draft, blocks: Iterable[tuple[int, Rows]]) -> dict[int, str]:
    """The decimal mark of each column that needs one. A doubt becomes a question of the draft.

    `blocks` are each analyte's rows in each column.
    """
    table, stated = draft.table, draft.table.config.given.decimal
    found = [_Cells(draft, column, rows) for column, rows in blocks]
    file_marks = set().union(*(cells.marks for cells in found))
    marks: dict[int, str] = {}
    doubts = []
    for cells in found:
        cells.refuse_mixed_marks(stated)
        if stated:
            marks[cells.column] = stated
        elif (own := np.flatnonzero(cells.numbers.ambiguous[cells.codes])).size:
            mark, doubtful = cells.settle(own, file_marks, table.grid.separator)
            if marks.setdefault(cells.column, mark) != mark:
                doubtful = cells.rows[own]
            doubts += [(row, cells.column) for row in doubtful[:1]]
    if doubts:
        fault = table.cells.fault(
            *doubts[0], "could be a decimal or a number in the thousands. Which is the decimal mark?"
        )
        draft.ask(
            fault.shown,
            table.config.answer("The point: 1.234 is just over one, and 1,234 over a thousand", decimal="."),
            table.config.answer("The comma: 1,234 is just over one, and 1.234 over a thousand", decimal=","),
            rows=[doubts[0][0]],
            columns=[doubts[0][1]],
        )
    elif len(set(marks.values())) == 1 and file_marks == set(marks.values()):
        (draft.found["decimal"],) = file_marks
    return marks


def ask_of_thousands(name: str, numeric: list[DraftSeries]) -> list[Question]:
    """Ask about a result such as 1.805 that stands among whole numbers in the hundreds.

    It may be in the thousands, whatever other analytes show.
    """
    for series in numeric:
        table, draft = series.draft.table, series.draft
        if (
            series.scale.decimal
            or table.config.given.decimal
            or any("decimal" in repr(each.answers) for each in draft.questions)
        ):
            continue
        for heading, cells, values in zip(series.columns.results, series.cells, series.values.T, strict=True):
            numbers = table.cells.parsed(heading.column)
            ambiguous = numbers.ambiguous[cells.codes]
            small = ambiguous & (np.abs(values) < 1000)
            if (
                small.any()
                and not any(numbers.mark[cells.codes])
                and (np.abs(values[~ambiguous]) >= _NEAR_A_THOUSAND).any()
            ):
                mark = "," if "," in cells[small].at(0) else "."
                fault = table.cells.fault(
                    series.rows[small][0],
                    heading.column,
                    f"stands among whole numbers for {name}. What is it?",
                )
                meanings = {other_mark(mark): "A number in the thousands", mark: "A decimal"}
                return [
                    Question(
                        fault.shown,
                        [
                            Answer(text, {"analytes": {name: {"decimal": key}}})
                            for key, text in meanings.items()
                        ],
                        draft.cells_at(series.rows[small], [heading.column]),
                    )
                ]
    return []
