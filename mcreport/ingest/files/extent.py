"""How far the sheets of a zipped workbook reach."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO

from mcreport.ingest import limits

_XLSX_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:[^<>]*? )?r="([A-Z]{1,7})([0-9]{1,10})"[^<>/]*>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[ />])([^<>]*)>")
_ODS_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="([0-9]{1,18})"')


def check_size(archive: zipfile.ZipFile, place: str) -> None:
    """Refuse a workbook that would fill the memory, before it is loaded."""
    limits.enforce_size(sum(member.file_size for member in archive.infolist()), f"{place}, unpacked,")
    for member in archive.infolist():
        if member.filename == "content.xml" or "worksheets/" in member.filename:
            with archive.open(member) as stream:
                extent = _ods_extent if member.filename == "content.xml" else _xlsx_extent
                for rows, columns in extent(stream):
                    limits.enforce(rows - 1, limits.MAX_ROWS, "rows", place)
                    limits.enforce(
                        rows * columns,
                        limits.MAX_SHEET_CELLS,
                        f"cells in a sheet: it reaches row {rows:,} and column {columns:,}",
                        place,
                        "Delete stray cells far from the table, or save the table as CSV.",
                    )


def column_number(letters: bytes) -> int:
    """A column's number from its letters: 1 for A, and 27 for AA."""
    return sum((code - 64) * 26**power for power, code in enumerate(letters[::-1]))


def _whole_tags(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := stream.read(1 << 22):
        tags, end, rest = (rest[-10_000:] + block).rpartition(b">")
        yield tags + end


def _xlsx_extent(stream: IO[bytes]) -> Iterator[tuple[int, int]]:
    """The last filled row and column so far."""
    rows = columns = 0
    for block in _whole_tags(stream):
        if cells := _XLSX_FILLED_CELL.findall(block):
            letters = max({cell[0] for cell in cells}, key=lambda name: (len(name), name))
            columns = max(columns, column_number(letters))
            rows = max(rows, *map(int, {cell[1] for cell in cells}))
            yield rows, columns


def _ods_extent(stream: IO[bytes]) -> Iterator[tuple[int, int]]:
    """As `_xlsx_extent`, for ods, where one tag can stand for any number of equal rows or cells."""
    row = column = rows = columns = 0
    for block in _whole_tags(stream):
        for tag, attributes in _ODS_TAG.findall(block):
            count = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                row = 0
            elif tag == b"table-row":
                row, column = row + count, 0
            else:
                column += count
                if b"value-type" in attributes:
                    rows, columns = max(rows, row), max(columns, column)
        yield rows, columns
