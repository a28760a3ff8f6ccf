"""The sheets of an xlsx, xls or ods workbook, as rows of text."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.files.grid import Content, Grid
from mcreport.ingest.files.rows import Rows
from mcreport.ingest.values.cells import cell_text

_XLSX_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:[^<>]*? )?r="([A-Z]{1,7})([0-9]{1,10})"[^<>/]*>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[ />])([^<>]*)>")
_ODS_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="([0-9]{1,18})"')


WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def workbook_grids(data: bytes, place: str) -> tuple[Grid, ...]:
    book = Workbook(data, place)

    def load(name: str) -> Content:
        return Content(Rows(partial(book.rows, name)))

    return tuple(
        Grid(name, f"{place}, sheet {name!r}", partial(load, name), name in book.visible_sheets)
        for name in book.sheets
    )


class Workbook:
    def __init__(self, data: bytes, place: str) -> None:
        self._place = place
        with self._unreadable_is_refused():
            if data.startswith(b"PK"):
                _check_size(zipfile.ZipFile(io.BytesIO(data)), place)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible_sheets = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def rows(self, name: str) -> Iterator[list[str]]:
        """Every row from the sheet's first, so that they count as the spreadsheet's do."""
        with self._unreadable_is_refused():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is None:
            return
        margin = [""] * sheet.start[1]
        for row in sheet.iter_rows(preserve_errors=True):
            yield margin + [cell.value if isinstance(cell, CellError) else cell_text(cell) for cell in row]

    @contextmanager
    def _unreadable_is_refused(self) -> Iterator[None]:
        try:
            yield
        except (InputError, KeyboardInterrupt):
            raise
        except PasswordError:
            raise InputError(f"{self._place} has a password. Save a copy without one.") from None
        # A damaged workbook can make the Rust reader panic, and a panic is not an Exception.
        except BaseException:
            raise InputError(
                f"{self._place} is damaged or not a workbook. Open it in a spreadsheet and save it as .xlsx."
            ) from None


def _check_size(archive: zipfile.ZipFile, place: str) -> None:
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
            columns = max(columns, sum((code - 64) * 26**power for power, code in enumerate(letters[::-1])))
            rows = max(rows, *map(int, {cell[1] for cell in cells}))
            yield rows, columns


def _ods_extent(stream: IO[bytes]) -> Iterator[tuple[int, int]]:
    """The same for ods, where one tag can stand for any number of equal rows or cells."""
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
