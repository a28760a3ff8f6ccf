"""Finding the table in a sheet's rows: its header, its units row and the rows under them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

import numpy as np

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.headings import Heading
from mcreport.ingest.values.cells import FRACTION, NO_RESULT, is_result, parse_cell, tidy
from mcreport.ingest.values.units import is_unit
from mcreport.ingest.values.words import call_of, is_call, is_plain_call

NumberedRow = tuple[int, list[str]]

_SEARCHED_ROWS = 100
_BLOCK_CELLS = 20_000
_NAME = re.compile(r"[^\W\d_][^\W\d_]+[,^ ]+[^\W\d_]")


class NoTable(InputError):
    """The sheet holds nothing that looks like results under a header."""


class Table:
    """The rows under a header, without the blank ones.

    `numbers` are the rows' numbers as a spreadsheet shows them, and `lengths` their counts of cells.
    Columns are kept as joined text, a tenth of the memory of separate strings, until they are asked for.
    """

    def __init__(
        self, place: str, headings: list[Heading], rows: Iterable[NumberedRow], separator: str = ""
    ) -> None:
        self.place = place
        self.headings = headings
        self.separator = separator
        self.notes: list[str] = []
        self._blocks: list[list[str]] = []
        numbers: list[int] = []
        lengths: list[int] = []
        width, rows = len(headings), iter(rows)
        limits.enforce(width, limits.MAX_COLUMNS, "columns", place)
        while block := list(islice(rows, max(50, _BLOCK_CELLS // max(width, 1)))):
            block_numbers, cells = zip(*block, strict=True)
            numbers += block_numbers
            lengths += map(len, cells)
            limits.enforce(len(numbers), limits.MAX_ROWS, "rows", place)
            limits.enforce(len(numbers) * width, limits.MAX_BYTES, "cells", place)
            if max(lengths[-len(block) :]) > width:
                self._refuse_surplus_cells(block)
            columns = [_joined(column) for column in islice(zip_longest(*cells, fillvalue=""), width)]
            self._blocks.append(columns + ["\0" * (len(block) - 1)] * (width - len(columns)))
        self.numbers = np.array(numbers, np.int64)
        self.lengths = np.array(lengths, np.int64)

    def _refuse_surplus_cells(self, block: list[NumberedRow]) -> None:
        for number, cells in block:
            if "".join(cells[len(self.headings) :]).strip() and sum(map(is_result, cells)) > 1:
                raise self.misaligned(number, len(cells))

    def misaligned(self, number: int, length: int) -> InputError:
        cause = (
            f"A {self.separator!r} inside a cell splits it in two: put that cell in quotation marks"
            if length > len(self.headings)
            else "Leave an empty cell where a value is missing"
        )
        return InputError(
            f"{self.place}, row {number} has {length} cells, but the header has {len(self.headings)}, so its "
            f"results may be in the wrong columns. {cause}, or save the file as .xlsx."
        )

    def column(self, heading: Heading) -> list[str]:
        """Equal cells share one string, as a long export repeats its IDs and results many times over."""
        shared: dict[str, str] = {}
        blocks = (block[heading.column].split("\0") for block in self._blocks)
        return list(chain.from_iterable(map(shared.setdefault, cells, cells) for cells in blocks))

    def preview(self, heading: Heading, count: int = 60) -> list[str]:
        """The first cells of a column that are not empty, tidied."""
        cells = chain.from_iterable(block[heading.column].split("\0") for block in self._blocks)
        return list(map(tidy, islice(filter(str.strip, cells), count)))

    def mentions(self, heading: Heading, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(block[heading.column]) for block in self._blocks)

    def cell_error(self, row: int, heading: Heading, text: str, problem: str) -> InputError:
        """An error that quotes the cell, unless it could be someone's name."""
        text = tidy(text)
        names_about = any(other.is_personal for other in self.headings)
        private = heading.is_personal or (
            text[:1].isupper() and (_NAME.match(text) or (names_about and text[:3].isalpha()))
        )
        shown = (
            "the text there"
            if private and not is_call(text)
            else repr(text[:40])
            if text
            else "the empty cell"
        )
        return InputError(
            f"{self.place}, row {self.numbers[row]}, column {heading.text!r}: {shown} {problem}"
        )

    def row_list(self, rows: Sequence[int]) -> str:
        return _row_list([int(self.numbers[row]) for row in rows])

    def heading_list(self) -> str:
        return listed([repr(heading.text[:60]) for heading in self.headings if heading.text], most=40)


def _row_list(numbers: list[int]) -> str:
    return ("row " if len(numbers) == 1 else "rows ") + listed(list(map(str, numbers)))


def _joined(cells: tuple[str, ...]) -> str:
    text = "\0".join(cells)
    return (
        text if text.count("\0") < len(cells) else "\0".join(cell.replace("\0", "\ufffd") for cell in cells)
    )


def find_table(
    rows: Iterator[list[str]], place: str, named: Iterable[str | None], separator: str = ""
) -> Table:
    filled = ((number, row) for number, row in enumerate(rows, 1) if "".join(row).strip())
    head = list(islice(filled, _SEARCHED_ROWS))
    if not head:
        raise NoTable(f"{place} is empty. Check that it was saved with the results in it.")
    cells = [[tidy(cell) for cell in row[: limits.MAX_COLUMNS + 1]] for _, row in head]
    results = _result_columns(cells)
    at = _header_row(cells, results, {tidy(name).casefold() for name in named if name})
    if at is None:
        raise NoTable(
            f"{place}: found no header row with results under it. The file needs a row of "
            "headings, such as sample, x, y, then a row for each sample, separated by commas, semicolons "
            "or tabs."
        )
    names, first = cells[at], at + 1
    if at and head[at - 1][0] == head[at][0] - 1:
        names = _with_upper_row(cells[at - 1], names, set().union(*results[first:]))
    units: list[str] = []
    if first < len(cells) and not results[first] and _is_units_row(cells[first]):
        units, first = [cell.strip("()[] ") for cell in cells[first]], first + 1
    headings = [
        Heading.parse(column, name, unit if is_unit(unit) else "")
        for column, (name, unit) in enumerate(zip(names, chain(units, [""] * len(names)), strict=False))
    ]
    table = Table(place, headings, chain(head[first:], filled), separator)
    if not len(table.numbers):
        raise NoTable(f"{place} has headings but no sample with a result. Check that it was saved complete.")
    if above := [head[row][0] for row in range(at) if len(results[row]) > 1]:
        table.notes.append(f"The numbers above the header, in {_row_list(above)}, were not read.")
    return table


def _result_columns(cells: list[list[str]]) -> list[set[int]]:
    """Where each row has results. A word such as Detected is one only next to another, and in no header."""
    worded = [{column for column, cell in enumerate(row[:200]) if _is_worded(cell)} for row in cells]
    found = []
    for at, row in enumerate(cells):
        numbers = {column for column, cell in enumerate(row[:200]) if cell and is_result(cell)}
        calls = worded[at] & set().union(*worded[at - 1 : at], *worded[at + 1 : at + 2])
        if worded[at] and (not at or _heads_calls(row)):
            found.append({column for column in numbers if not is_plain_call(row[column])})
        else:
            found.append(numbers if any(map(is_unit, row)) and _is_units_row(row) else numbers | calls)
    return found


def _is_worded(text: str) -> bool:
    return call_of(text) is not None or FRACTION.fullmatch(text) is not None


def _heads_calls(texts: list[str]) -> bool:
    headings = (
        Heading.parse(0, text) for text in texts[:20] if not (is_call(text) or re.search(r"\d", text))
    )
    return any(each.sample_rank or each.says_result or each.is_level or each.role == -3 for each in headings)


def _is_units_row(cells: list[str]) -> bool:
    filled = [cell.strip("()[] ") for cell in cells if cell.strip("-")]
    bracketed = sum(cell[:1] + cell[-1:] in ("()", "[]") for cell in cells) >= max(2, len(filled))
    return (bracketed or not filled or any(map(is_unit, filled))) and not any(
        re.search(r"\d", cell) or is_plain_call(cell) for cell in filled if not is_unit(cell)
    )


def _header_row(cells: list[list[str]], results: list[set[int]], named: set[str]) -> int | None:
    """The first row of labels that stands over several rows of results. Titles can hold a few numbers too."""
    rows_under: Counter[tuple[int, int]] = Counter()
    labelled: list[tuple[int, set[int]]] = []
    for row, (texts, found) in enumerate(zip(cells, results, strict=True)):
        folded = {text.casefold() for text in texts}
        if {"x", "y"} <= folded or (len(named) == 2 and named <= folded):
            return row
        # Lots and test codes can head the columns, and then only the heading of the IDs gives the row away.
        numbered = len(found) > 1 and not any(least == 2 for _, least in rows_under)
        numbered = numbered and Heading.parse(0, texts[0]).sample_rank > 2 and not re.search(r"\d", texts[0])
        if numbered or not found:
            if not _is_units_row(texts) or any(Heading.parse(0, text).sample_rank for text in texts[:1]):
                lenient, worded = numbered or _names_columns(texts), not row or _heads_calls(texts)
                labels = {
                    column
                    for column, text in enumerate(texts)
                    if _is_label(text, lenient) and (worded or not is_plain_call(text))
                }
                if len(labels) > 1 and not (labelled and _is_sample_under(cells[labelled[-1][0]], texts)):
                    labelled.append((row, labels))
            continue
        for least in (1, 2):
            above = next((at for at, labels in reversed(labelled) if len(labels & found) >= least), None)
            if above is not None:
                rows_under[above, least] += 1

    def merit(found: tuple[int, int]) -> tuple[int, int, int]:
        least = found[1]
        return min(rows_under[found], 3), least, 0 if least == 2 else rows_under[found]

    plausible = [(at, least) for at, least in rows_under if least == 2 or _names_columns(cells[at])]
    fallback = next((at for at, _ in labelled if _names_columns(cells[at])), None)
    if plausible or (rows_under and fallback is None):
        return max(plausible or rows_under, key=merit)[0]
    return (
        next((at for at, _ in labelled if _names_methods(cells[at])), None) if fallback is None else fallback
    )


def _names_methods(texts: list[str]) -> bool:
    return {role > 0 for text in texts[:20] if (role := Heading.parse(0, text).role)} == {False, True}


def _is_sample_under(header: list[str], texts: list[str]) -> bool:
    """A row with words for results, under a heading for sample IDs."""
    return sum(map(bool, header)) >= max(3, sum(map(bool, texts))) and any(
        re.search(r"\d", text) and Heading.parse(0, name).sample_rank > 1
        for name, text in zip(header[:20], texts, strict=False)
    )


def _is_label(text: str, surely_header: bool) -> bool:
    """Na is sodium in a header, and "not available" only under it."""
    if not text:
        return False
    return surely_header or text == "Na" or parse_cell(text, ".") != NO_RESULT


def _names_columns(texts: list[str]) -> bool:
    headings = (Heading.parse(0, text) for text in texts[:20])
    return any(each.sample_rank or each.says_result or each.is_personal for each in headings)


def _with_upper_row(upper: list[str], lower: list[str], result_columns: set[int]) -> list[str]:
    """Join a two-row header, such as `Old` and `New` merged over `Rep 1` and `Rep 2`."""
    over = [upper[column] for column in result_columns if column < len(upper) and upper[column]]
    under = [lower[column] for column in result_columns if column < len(lower) and lower[column]]
    upper_roles, lower_roles = (
        {role > 0 for text in texts if ":" not in text and (role := Heading.parse(0, text).role)}
        for texts in (over, under)
    )
    if len(over) < 2 or (len(set(under)) == len(under) and (lower_roles or len(upper_roles) < 2)):
        return lower
    names, merged = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        merged = above or (merged if below else "")
        names.append(f"{merged} {below}".strip())
    return names
