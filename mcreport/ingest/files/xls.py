"""The appearance of an xls workbook's sheets."""

import io
from functools import cached_property
from typing import Any

from mcreport.ingest.files.appearance import Appearance, CellRange
from mcreport.ingest.files.number_formats import excel_format


class Xls:
    """Reads the appearance of an xls workbook's sheets. `names` are the worksheets', in order."""

    def __init__(self, data: bytes, names: list[str]) -> None:
        self._data = data
        self._names = names

    @cached_property
    def _book(self) -> Any:
        import xlrd

        return xlrd.open_workbook(
            file_contents=self._data,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            # Analysers write untidy containers and unknown code pages, and no cell's text is taken from here.
            ignore_workbook_corruption=True,
            encoding_override="latin_1",
        )

    def appearance(self, name: str) -> Appearance:
        book, index = self._book, self._names.index(name)
        sheet = book.sheet_by_index(index)
        found = Appearance(
            [range(row + 1, row + 2) for row, own in sheet.rowinfo_map.items() if _is_hidden(own)],
            [CellRange(top + 1, left, bottom, right - 1) for top, bottom, left, right in sheet.merged_cells],
        )
        formats = {key: excel_format(each.format_str or "") for key, each in book.format_map.items()}
        styles = {
            style.xf_index: each
            for style in book.xf_list
            if (each := formats.get(style.format_key)) and each.matters
        }
        for row in range(sheet.nrows if styles else 0):
            for column in range(sheet.row_len(row)):
                if number_format := styles.get(sheet.cell_xf_index(row, column)):
                    found.formats[row + 1][column] = number_format
        book.unload_sheet(index)
        return found


def _is_hidden(row: Any) -> bool:
    # Unless the height was set by hand, 0 means the usual height.
    return bool(row.hidden or (row.height == 0 and row.height_mismatch))
