"""The sheets of an xlsx, xls or ods workbook, as grids."""

import io
import math
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from mcreport.errors import InputError
from mcreport.ingest.files.appearance import Appearance
from mcreport.ingest.files.extent import check_size
from mcreport.ingest.files.grid import Content, Grid
from mcreport.ingest.files.ods import Ods
from mcreport.ingest.files.xls import Xls
from mcreport.ingest.files.xlsx import Xlsx
from mcreport.ingest.values.cells import STORED_NUMBER, cell_text

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def workbook_grids(data: bytes, place: str) -> tuple[Grid, ...]:
    """A grid for each worksheet, hidden ones too."""
    with _unreadable_is_refused(place):
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            check_size(archive, place)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    appearance = _appearances(archive) if archive else Xls(data, [sheet.name for sheet in sheets]).appearance

    def load(name: str) -> Content:
        with _unreadable_is_refused(place):
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        try:
            found = appearance(name)
        # To go on without the formats could turn <4 into 4.
        except Exception:
            raise InputError(
                f"{place}: its number formats cannot be read. Open it in a spreadsheet and save it as .xlsx."
            ) from None
        return found.content(partial(_stored_rows, sheet), sheet.end[0] + 1 if sheet.end else 0)

    return tuple(
        Grid(
            sheet.name,
            f"{place}, sheet {sheet.name!r}",
            partial(load, sheet.name),
            sheet.visible == SheetVisibleEnum.Visible,
        )
        for sheet in sheets
    )


def _appearances(archive: zipfile.ZipFile) -> Callable[[str], Appearance]:
    names = archive.namelist()
    if "xl/workbook.bin" in names:
        # An xlsb workbook gives its stored values alone.
        return lambda name: Appearance()
    return Ods(archive).appearance if "content.xml" in names else Xlsx(archive).appearance


def _stored_rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """Every row from the sheet's first, so that they count as the spreadsheet's do."""
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    for row in sheet.iter_rows(preserve_errors=True):
        yield margin + [cell if type(cell) is str else _text(cell) for cell in row]


def _text(cell: object) -> str:
    # Nearly every cell is a float, and this is quicker than the general case.
    if type(cell) is float and math.isfinite(cell):
        return STORED_NUMBER + repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else cell_text(cell)


@contextmanager
def _unreadable_is_refused(place: str) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except PasswordError:
        raise InputError(f"{place} has a password. Save a copy without one.") from None
    # A damaged workbook can make the Rust reader panic, and a panic is not an Exception.
    except BaseException:
        raise InputError(
            f"{place} is damaged or not a workbook. Open it in a spreadsheet and save it as .xlsx."
        ) from None
