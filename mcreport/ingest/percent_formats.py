"""Cells formatted as percentages, as the text `5%`. The reader of workbooks gives only their value, 0.05."""

import io
import re
import warnings
import zipfile

from mcreport.display import as_given
from mcreport.ingest.values.cells import STORED_NUMBER

_ODS_PERCENTAGE = re.compile(rb'<table:table-cell [^<>]*office:value-type="percentage"[^<>]*>')
_ODS_VALUE = re.compile(rb'office:value="([-+.\deE]+)"')


def _percentage(value: float) -> str:
    return f"{STORED_NUMBER}{as_given(100 * value)}%"


def xlsx_with_percent_signs(data: bytes, sheet: str, rows: list[list[str]]) -> list[list[str]]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        formatted = book[sheet].iter_rows(1, len(rows), 1, max(map(len, rows)))
        for texts, cells in zip(rows, formatted, strict=False):
            for column, (text, cell) in enumerate(zip(texts, cells, strict=False)):
                if text.startswith(STORED_NUMBER) and "%" in (shown := cell.number_format):
                    # A quoted or escaped sign is only printed: it does not multiply by 100.
                    scaled = "%" in re.sub(r'"[^"]*"|\\.', "", shown)
                    texts[column] = _percentage(float(text[1:])) if scaled else text + "%"
    return rows


def ods_with_percent_signs(archive: zipfile.ZipFile) -> bytes:
    def as_text(tag: re.Match[bytes]) -> bytes:
        return _ODS_VALUE.sub(
            lambda value: f'office:string-value="{_percentage(float(value[1]))}"'.encode(),
            tag[0].replace(b'"percentage"', b'"string"'),
        )

    with zipfile.ZipFile(stream := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            content = archive.read(name)
            copy.writestr(name, _ODS_PERCENTAGE.sub(as_text, content) if name == "content.xml" else content)
    return stream.getvalue()
