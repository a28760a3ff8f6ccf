"""Finding the tables in a grid: their headers, their units rows and where they end."""

import re
from collections import Counter

import numpy as np

from mcreport.ingest import limits
from mcreport.ingest.detect.headings import Heading, IdRank, MethodCue, axes_named
from mcreport.ingest.mapping import Region
from mcreport.ingest.read.store import Store
from mcreport.ingest.read.table import Table
from mcreport.ingest.values.cells import FRACTION, NO_RESULT, is_result, parse_cell, tidy
from mcreport.ingest.values.units import is_unit
from mcreport.ingest.values.words import call_of, is_call, is_plain_call

# The first header is looked for in this many rows. A judgement.
SEARCHED_ROWS = 100
_NUMBER = re.compile(r"\W*\d[\d\W]*")


def _cells(store: Store, start: int, count: int) -> list[list[str]]:
    rows = range(start, min(start + count, len(store.numbers)))
    return [list(map(tidy, store.row(at)[: limits.MAX_COLUMNS])) for at in rows]


def first_header(store: Store, named: set[str]) -> int | None:
    """The position of the first header row, if there is one.

    `named` are the casefolded headings that the study file gives for x and y.
    """
    cells = _cells(store, 0, SEARCHED_ROWS)
    results = _result_columns(cells)
    found = _header_row(cells, results, named)
    return _mixed_header(cells, results) if found is None else found


def numbers_above(store: Store, header: int) -> list[int]:
    """The numbers of the rows above the header that hold several results."""
    results = _result_columns(_cells(store, 0, min(header, SEARCHED_ROWS)))
    return [int(store.numbers[row]) for row, found in enumerate(results) if len(found) > 1]


def region_at(store: Store, header: int) -> Region:
    """The region under this header, with any upper header row and any row of units."""
    numbers, has_upper = store.numbers, header > 0 and store.numbers[header - 1] == store.numbers[header] - 1
    names, *below = _cells(store, header, 30)
    results = _result_columns([names, *below])[1:]
    has_upper = has_upper and _is_upper_row(_cells(store, header - 1, 1)[0], names, set().union(*results))
    has_units = bool(below) and not results[0] and _is_units_row(below[0])
    return Region(
        int(numbers[header]),
        int(numbers[header - 1]) * bool(has_upper),
        int(numbers[header + 1]) if has_units else 0,
    )


def later_headers(table: Table) -> list[int]:
    """The positions in the store of rows, under this table's header, that head other tables."""
    first = [table.store.row(at) for at in range(table.start, min(table.start + 3, table.stop))]
    numeric = [at for row in first for at, cell in enumerate(row[:200]) if is_result(cell)]
    if not numeric:
        return []
    probe = max(numeric)
    numbers = table.parsed(probe)
    rows = np.flatnonzero((np.isnan(numbers.value["."]) & (numbers.side == 0))[table.raw(probe).codes])
    found, header = [], _cells(table.store, table.store.after(table.region.header_row) - 1, 1)[0]
    for at in (rows + table.start).tolist():
        texts = table.store.row(at)
        if not any(map(_NUMBER.fullmatch, texts)) and _starts_a_table(table.store, at, header):
            found.append(at)
            header = list(map(tidy, texts))
    return found


def _starts_a_table(store: Store, at: int, header: list[str]) -> bool:
    filled = [text for text in map(tidy, store.row(at)[:200]) if text]
    words = [text for text in filled if not re.search(r"\d", text)]
    if (
        len(words) < 2
        or [text.casefold() for text in filled[1:]] == [text.casefold() for text in header[:200] if text][1:]
    ):
        return False
    if (
        any(is_plain_call(text) or not _is_label(text, False) for text in filled if text != "#")
        and sum(_names_columns([text]) for text in words) < 2
    ):
        return False
    above, texts, *below = _cells(store, at - 1, 4)
    apart = store.numbers[at] > store.numbers[at - 1] + 1 or sum(map(bool, above)) == 1
    numeric = any(text and is_result(cell) for row in below for text, cell in zip(texts, row, strict=False))
    named = _names_columns(words) if filled[0] in words else False
    return bool(numeric and not _is_units_row(texts) and (named or (apart and filled[0] in words)))


def _mixed_header(cells: list[list[str]], results: list[set[int]]) -> int | None:
    """The position of a header with a model number in it, known by its words over numeric columns."""
    for row, texts in enumerate(cells[:-3]):
        numeric = set.intersection(*results[row + 1 : row + 4])
        labels = {column for column, text in enumerate(texts) if _is_label(text, False)}
        if len(numeric) > 1 and numeric <= labels and numeric - results[row] and _names_columns(texts):
            return row
    return None


def _result_columns(cells: list[list[str]]) -> list[set[int]]:
    """The columns in which each row has results.

    A word such as Detected is a result only next to another, and never in a header.
    """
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
    if text[:1].isdigit() and text[-1].isdigit():
        return FRACTION.fullmatch(text) is not None
    return call_of(text) is not None or FRACTION.fullmatch(text) is not None


def _heads_calls(texts: list[str]) -> bool:
    headings = (
        Heading.parse(0, text) for text in texts[:20] if not (is_call(text) or re.search(r"\d", text))
    )
    return any(
        each.sample_rank or each.says_result or each.is_level or each.cue is MethodCue.PLAIN_X
        for each in headings
    )


def _is_units_row(cells: list[str]) -> bool:
    filled = [cell.strip("()[] ") for cell in cells if cell.strip("-")]
    bracketed = sum(cell[:1] + cell[-1:] in ("()", "[]") for cell in cells) >= max(2, len(filled))
    units = sum(map(is_unit, filled))
    return (bracketed or not filled or (units > 0 and len(filled) < 4 * units + 3)) and not any(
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
        numbered = bool(found) and not any(least == 2 for _, least in rows_under)
        numbered = (
            numbered
            and Heading.parse(0, texts[0]).sample_rank >= IdRank.ID
            and not re.search(r"\d", texts[0])
        )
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
    return len(axes_named(Heading.parse(0, text) for text in texts[:20])) == 2


def _is_sample_under(header: list[str], texts: list[str]) -> bool:
    """Whether a row of words is a sample's, as it has an ID under a heading for sample IDs."""
    return sum(map(bool, header)) >= max(3, sum(map(bool, texts))) and any(
        re.search(r"\d", text) and Heading.parse(0, name).sample_rank >= IdRank.ID
        for name, text in zip(header[:20], texts, strict=False)
    )


def _is_label(text: str, surely_header: bool) -> bool:
    """Whether the text could be a heading. Na is sodium in a header, and "not available" only under it."""
    if not text:
        return False
    return surely_header or text == "Na" or parse_cell(text, ".") != NO_RESULT


def _names_columns(texts: list[str]) -> bool:
    headings = (Heading.parse(0, text) for text in texts[:20])
    return any(each.sample_rank or each.says_result or each.is_personal for each in headings)


def _is_upper_row(upper: list[str], lower: list[str], result_columns: set[int]) -> bool:
    """Whether two rows make one header, such as `Old` and `New` merged over `Rep 1` and `Rep 2`."""
    over = [upper[column] for column in result_columns if column < len(upper) and upper[column]]
    under = [lower[column] for column in result_columns if column < len(lower) and lower[column]]
    upper_axes, lower_axes = (
        axes_named(Heading.parse(0, text) for text in texts if ":" not in text) for texts in (over, under)
    )
    return len(over) > 1 and not (len(set(under)) == len(under) and (lower_axes or len(upper_axes) < 2))
