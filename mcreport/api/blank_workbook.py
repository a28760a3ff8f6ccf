"""An empty workbook for one kind of experiment."""

import io

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter

from mcreport.ingest.experiments.layout import Layout

SHEET = "Analyte"
NAMING = f"Rename the sheet '{SHEET}' after the analyte, and copy it for each further analyte."
_LINE = Side(style="thin", color="BBBBBB")


def blank_workbook(layout: Layout) -> bytes:
    """An XLSX file to fill in. Its hint is a note on the first heading, lest it be read as data."""
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = SHEET
    for row, values in enumerate(layout.blank, 1):
        for column in range(len(layout.blank[0])):
            value = values[column] if column < len(values) else ""
            cell = sheet.cell(row, column + 1, None if value == "" else value)
            if isinstance(cell.value, str):
                # Text that begins with = would become a formula.
                cell.data_type = "s"
            cell.border = Border(_LINE, _LINE, _LINE, _LINE)
    for column, text in enumerate(layout.blank[0], 1):
        heading = sheet.cell(1, column)
        heading.font, heading.fill = Font(bold=True), PatternFill("solid", fgColor="ECEEF0")
        sheet.column_dimensions[get_column_letter(column)].width = max(14, len(str(text)) + 3)
    sheet["A1"].comment = Comment(f"{layout.hint} {NAMING}", "mcreport", height=170, width=380)
    sheet.freeze_panes = "A2"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
