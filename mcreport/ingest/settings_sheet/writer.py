"""Analytes' criteria as a workbook that is read back with the same values."""

import io
from collections.abc import Mapping, Sequence

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from mcreport.ingest.settings_sheet.cells import write_cell
from mcreport.study.cells.columns import Criterion
from mcreport.study.cells.notation import Notation
from mcreport.study.settings import Analyte

_AS_TEXT = "@"


def settings_workbook(analytes: Mapping[str, Analyte], columns: Sequence[Criterion]) -> bytes:
    """An xlsx file with a row for each analyte, whose cells are all text."""
    rows = [["Analyte", *(column.label for column in columns)]]
    for name, analyte in analytes.items():
        notation = Notation(name, separator="")
        texts = [write_cell(column, analyte, notation) for column in columns]
        rows.append([ILLEGAL_CHARACTERS_RE.sub(" ", name), *texts])
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Criteria"
    for number, cells in enumerate(zip(*rows, strict=True), 1):
        dimensions = sheet.column_dimensions[get_column_letter(number)]
        dimensions.width = min(40, max(16, *(len(text) + 2 for text in ("", *cells[1:]))))
        dimensions.number_format = _AS_TEXT
        for row, text in enumerate(cells, 1):
            cell = sheet.cell(row, number, text or None)
            cell.number_format = _AS_TEXT
            if text:
                # Text that begins with = would become a formula.
                cell.data_type = "s"
        heading = sheet.cell(1, number)
        heading.font, heading.fill = Font(bold=True), PatternFill("solid", fgColor="ECEEF0")
        heading.alignment = Alignment(wrap_text=True, vertical="top")
    for number, column in enumerate(columns, 2):
        sheet.cell(1, number).comment = Comment(column.help, "mcreport", height=110, width=300)
    sheet.freeze_panes = "B2"
    book.save(content := io.BytesIO())
    return content.getvalue()
