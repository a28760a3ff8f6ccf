"""The rows of a CSV or TSV file."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.values.cells import is_result
from mcreport.study.decoding import decoded

# In order of preference: "1,2;1,3" splits into numbers at its commas too.
_SEPARATORS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_LONGEST_LINE = 1_000_000


def text_rows(data: bytes, place: str) -> tuple[Iterator[list[str]], str]:
    """Every row, blank ones included so that they count as a spreadsheet's do, and the separator."""
    limits.enforce(max(data.count(b"\n"), data.count(b"\r")) - 1, limits.MAX_ROWS, "rows", place)
    match = decoded(data)
    if match is None:
        raise _not_text(place)
    lines = _lines(data, match.encoding, place)
    head = list(islice(lines, 100))
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])) and hint[1] in _SEPARATORS:
        separator, head = hint[1], head[1:]
    else:
        separator = max(_SEPARATORS, key=lambda mark: _fit(head, mark))
    return _rows(chain(head, lines), separator, place), separator


def _not_text(place: str) -> InputError:
    return InputError(
        f"{place} is neither a workbook nor text in UTF-8, UTF-16 with a byte-order mark, or Windows-1252. "
        "Open it in a spreadsheet and save it as .xlsx or as CSV UTF-8."
    )


def _lines(data: bytes, encoding: str, place: str) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace")
    while line := stream.readline(_LONGEST_LINE):
        if "\0" in line:
            raise _not_text(place)
        if len(line) == _LONGEST_LINE:
            limits.enforce(len(line) + 1, _LONGEST_LINE, "characters in a row", place)
        # Byte-order marks recur where files were joined, and old DOS programs end with Ctrl-Z.
        yield line.strip("\ufeff\x1a")


def _fit(lines: list[str], separator: str) -> tuple[int, bool]:
    """How many results the separator sets free, and whether it splits anything at all."""
    rows = (next(csv.reader([line[:2000]], delimiter=separator, skipinitialspace=True), []) for line in lines)
    split = [row for row in rows if len(row) > 1]
    return sum(min(2, sum(map(is_result, row[:50]))) for row in split), bool(split)


def _rows(lines: Iterator[str], separator: str, place: str) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = line = 0
    try:
        for number, row in enumerate(reader, 1):
            if reader.line_num > line + 1 and _swallows_rows(row, separator):
                raise _unclosed_quote(place, number)
            line = reader.line_num
            yield row
    except csv.Error:
        raise _unclosed_quote(place, number + 1) from None


def _swallows_rows(row: list[str], separator: str) -> bool:
    """A comment may run over several lines, but those lines do not hold results."""
    further_lines = (line.split(separator) for cell in row for line in cell.split("\n")[1:])
    return any(len(cells) > 1 and any(map(is_result, cells[1:])) for cells in further_lines)


def _unclosed_quote(place: str, number: int) -> InputError:
    return InputError(
        f'{place}, row {number}: a cell runs on into the rows below, because its quotation mark (") is not '
        "closed, or is far too long. Close the quotation mark or remove it."
    )
