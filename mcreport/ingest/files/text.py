"""The rows of a CSV or TSV file."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.files.fixed_width import aligned_lines, cells_of, column_spans
from mcreport.ingest.files.foreign_formats import refuse_foreign_format
from mcreport.ingest.files.grid import Content, Grid
from mcreport.ingest.files.rows import LazyRows
from mcreport.ingest.values.cells import is_result
from mcreport.study.text_encoding import encoding_of

# In order of preference: "1,2;1,3" splits into numbers at its commas too.
_SEPARATORS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# No row of a table is this long. A judgement.
_LONGEST_LINE = 1_000_000
# How much is searched for the signs of another format, and read at a time.
_START_BYTES = 16_384
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def text_grid(data: bytes, place: str, encoding: str | None = None, separator: str | None = None) -> Grid:
    """The file's grid, with the encoding and the separator that were stated or found."""
    limits.enforce(max(data.count(b"\n"), data.count(b"\r")) - 1, limits.MAX_ROWS, "rows", place)
    name = encoding or encoding_of(data)
    refuse_foreign_format(_start(data, name or "ascii", place), place)
    if name is None:
        raise _not_text(place)
    if encoding:
        _check_fit(data, encoding, place)
    head = list(islice(_lines(data, name, place), 100))
    hint = _EXCEL_HINT.fullmatch(head[0]) if head else None
    hinted = hint[1] if hint and hint[1] in (*_SEPARATORS, separator) else None
    mark = separator or hinted or max(_SEPARATORS, key=lambda mark: _fit(head, mark))
    if not (separator or hinted) and 2 * _fit(head, mark)[0] < sum(
        any(map(is_result, line.split())) for line in aligned_lines(head)
    ):
        mark = " "
    if mark == " ":
        spans = column_spans(head)
        rows = LazyRows(
            lambda: (cells_of(line, spans) if spans else line.split() for line in _lines(data, name, place))
        )
        return Grid("", place, lambda: Content(rows), encoding=name, separator=mark)
    # A spreadsheet neither shows nor counts the line with the hint.
    rows = LazyRows(
        lambda: _rows(islice(_lines(data, name, place), bool(hinted), None), mark, place, b'"' in data)
    )
    return Grid("", place, lambda: Content(rows), encoding=name, separator=mark)


def _start(data: bytes, encoding: str, place: str) -> str:
    try:
        return data[:_START_BYTES].decode(encoding, "replace")
    except (LookupError, ValueError):
        raise InputError(
            f"{place}: {encoding!r} is not an encoding. "
            + hint('Give one such as "cp1252", or leave it out', "Choose another")
            + "."
        ) from None


def _check_fit(data: bytes, encoding: str, place: str) -> None:
    remedy = hint("Correct the encoding in the study file, or leave it out", "Choose another encoding") + "."
    codec = codecs.lookup(encoding).name
    # A single-byte encoding would take the mark for letters, and garble the rest.
    if data.startswith(_BYTE_ORDER_MARKS) and not codec.startswith("utf"):
        raise InputError(
            f"{place} is marked as Unicode text, so is not in the encoding {encoding!r}. {remedy}"
        )
    if codec in ("utf-16", "utf-32") and not data.startswith(_BYTE_ORDER_MARKS):
        raise InputError(f"{place} lacks the byte-order mark of the encoding {encoding!r}. {remedy}")
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        line = max(before.count("\n"), before.count("\r")) + 1
        raise InputError(
            f"{place}, line {line}, is not text in the encoding {encoding!r}. {remedy}"
        ) from None


def _not_text(place: str) -> InputError:
    return InputError(
        f"{place} is neither a workbook nor text in an encoding that can be recognised. Open it in a "
        f"spreadsheet and save it as .xlsx or as CSV UTF-8, or "
        + hint("state its encoding in the study file", "choose its encoding")
        + "."
    )


def _lines(data: bytes, encoding: str, place: str) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace")

    def checked(lines: list[str]) -> list[str]:
        text = "".join(lines)
        if "\0" in text:
            raise _not_text(place)
        limits.enforce(max(map(len, lines)), _LONGEST_LINE, "characters in a row", place)
        # Byte-order marks recur where files were joined, and old DOS programs end with Ctrl-Z.
        return [line.strip("\ufeff\x1a") for line in lines] if "\ufeff" in text or "\x1a" in text else lines

    return chain.from_iterable(map(checked, iter(lambda: stream.readlines(_START_BYTES), [])))


def _fit(lines: list[str], separator: str) -> tuple[int, bool]:
    """How many results the separator sets free, and whether it splits anything at all."""
    rows = (next(csv.reader([line[:2000]], delimiter=separator, skipinitialspace=True), []) for line in lines)
    split = [row for row in rows if len(row) > 1]
    return sum(min(2, sum(map(is_result, row[:50]))) for row in split), bool(split)


def _rows(lines: Iterator[str], separator: str, place: str, quoted: bool) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = line = 0
    try:
        if not quoted:
            yield from reader
        for number, row in enumerate(reader, 1):
            if reader.line_num > line + 1 and _swallows_rows(row, separator):
                raise _unclosed_quote(place, number)
            line = reader.line_num
            yield row
    except csv.Error:
        raise _unclosed_quote(place, number + 1 if quoted else reader.line_num) from None


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether a quoted cell runs on over lines that hold results, as a mere comment does not."""
    further_lines = (line.split(separator) for cell in row for line in cell.split("\n")[1:])
    return any(len(cells) > 1 and any(map(is_result, cells[1:])) for cells in further_lines)


def _unclosed_quote(place: str, number: int) -> InputError:
    return InputError(
        f'{place}, row {number}: a cell runs on into the rows below, because its quotation mark (") is not '
        "closed, or is far too long. Close the quotation mark or remove it."
    )
