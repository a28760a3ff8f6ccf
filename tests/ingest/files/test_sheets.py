"""Expected cells are what a spreadsheet shows for each simulated workbook, before rounding."""

import io
import re
import zipfile

import openpyxl
import pytest
import xlwt

from mcreport.errors import InputError
from mcreport.ingest.files.data_file import open_bytes
from mcreport.ingest.values.cells import STORED_NUMBER as N

FORMATS = [
    (0.0809, "0.00%", N + "8.09%"),
    (0.07, "0%", N + "7%"),
    (0.123456, "0.0 %", N + "12.3456%"),
    (-0.05, "0%;[Red](0%)", N + "-5%"),
    (8.09, '0.0"%"', N + "8.09%"),
    (8.09, r"0.0\%", N + "8.09%"),
    (8.09, "0.0_%", N + "8.09"),
    (4, '"<"0.0', N + "<4"),
    (4, r"\<0.0", N + "<4"),
    (4, '"< "General', N + "<4"),
    (500, '">"0', N + ">500"),
    (0.01, '"≤"0.00', N + "≤0.01"),
    (0.04, '"<"0%', N + "<4%"),
    (3.2, '[<4]"<4";0.0', N + "<4"),
    (4, '[<4]"<4";0.0', N + "4"),
    (612, '[>500]">500";0', N + ">500"),
    (612, '[<4]"<4";[>500]">500";0', N + ">500"),
    (61, '[<4]"<4";[>500]">500";0', N + "61"),
    (0.2, r"[<0.5]\<0.5;0.0", N + "<0.5"),
    (0.2, '[<0.5]"<0,5";0.0', "<0,5"),
    (-4, '0.0;"<"0.0', N + "<4"),
    (4, '0.0;"<"0.0', N + "4"),
    (0, '[=0]"QNS";0.0', "QNS"),
    (0, '0.0;-0.0;"-"', N + "0"),
    (3, "[Red][<4]0.0;0.0", N + "3"),
    (1.25, '0.0" mg/dL"', N + "1.25"),
    ("text", "0%", "text"),
]


def content(data):
    return open_bytes(data, "data").grids[0].content


def saved(book):
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def xlsx(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def edited(data, pattern, replacement):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(stream := io.BytesIO(), "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            new.writestr(name, re.sub(pattern, replacement, text) if "sheet1" in name else text)
    return stream.getvalue()


def ods(body, styles=""):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<a>{styles}<table:table table:name="S">{body}</table:table></a>')
    return stream.getvalue()


def ods_row(*cells, own=""):
    return f"<table:table-row {own}>{''.join(cells)}</table:table-row>"


def ods_cell(value, own="", kind="float"):
    return f'<table:table-cell office:value-type="{kind}" office:value="{value}" {own}/>'


@pytest.mark.parametrize(("value", "code", "shown"), FORMATS)
def test_number_formats(value, code, shown):
    new, old = xlsx(), xlwt.Workbook()
    new.active.cell(3, 2, value).number_format = code
    old.add_sheet("A").write(2, 1, value, xlwt.easyxf(num_format_str=code))
    for book in (new, old):
        assert list(content(saved(book)).rows)[2] == ["", shown]


def test_sheets_are_placed_and_hidden_ones_marked():
    book = xlsx([1])
    book.create_sheet("B").sheet_state = "hidden"
    first, second = open_bytes(saved(book), "data.xlsx").grids
    assert (first.visible, second.visible, second.place) == (True, False, "data.xlsx, sheet 'B'")
    assert list(second.content.rows) == []


@pytest.mark.parametrize(
    "edit",
    [("^$", ""), (r' r="\w+"', ""), (r"<(/?)(?=\w)", r"<\1x:")],
    ids=["usual", "no addresses", "prefixed tags"],
)
def test_xlsx_hidden_rows_and_merged_cells(edit):
    book = xlsx(*([f"S{row}", row] for row in range(1, 7)))
    book.active.row_dimensions[2].hidden = True
    book.active.row_dimensions[3].height = 99
    book.active.row_dimensions[4].height = 0.75
    book.active["B6"].number_format = '"<"0'
    merge = '</sheetData><mergeCells><mergeCell ref="A4:A5"/><mergeCell ref="A1:B1"/></mergeCells>'
    # openpyxl leaves out a height of 0.
    data = edited(saved(book), 'ht="99"', 'ht="0"')
    found = content(edited(edited(data, "</sheetData>", merge), *edit))
    assert (found.hidden_rows, found.merged) == ({2, 3}, ((0, 4, 5),))
    rows = list(found.rows)
    assert [rows[0], *rows[3:]] == [["S1", ""], ["S4", N + "4"], ["", N + "5"], ["S6", N + "<6"]]


def test_xls_hidden_rows_and_merged_cells():
    sheet = (book := xlwt.Workbook()).add_sheet("A")
    sheet.write_merge(0, 1, 0, 0, "S1")
    for row in range(4):
        sheet.write(row, 1, row)
    sheet.row(2).hidden = True
    sheet.row(3).height, sheet.row(3).height_mismatch = 0, True
    found = content(saved(book))
    assert (found.hidden_rows, found.merged) == ({3, 4}, ((0, 1, 2),))


@pytest.mark.parametrize(
    ("cells", "unstored", "shown"),
    [
        (["><f>1</f><v/>", "><f>1</f>"], {1, 2}, ["", ""]),
        ([' t="str"><f>1</f><v></v>', "><f>1</f><v>2</v>"], None, ["", N + "2"]),
        (["><f>1</f><v>0</v>", '><f t="shared" si="0"/><v>0</v>'], {1, 2}, ["", ""]),
        (['><f t="array" ref="B1:B2">1</f><v>0</v>', "><v>0</v>"], {1, 2}, ["", ""]),
        (["><f>1</f><v>0</v>", "><f>1</f><v>2</v>"], None, [N + "0", N + "2"]),
    ],
)
def test_formulas(cells, unstored, shown):
    data = saved(xlsx(["S1", 7, 1], ["S2", 7, 1]))
    found = content(
        edited(data, r'<c r="B(\d)".*?</c>', lambda m: f'<c r="B{m[1]}"{cells[int(m[1]) - 1]}</c>')
    )
    assert (found.unstored.get(1), [row[1] for row in found.rows]) == (unstored, shown)


def test_calculated_zero_is_a_value():
    book = xlsx(["=1-1"])
    book.calculation.fullCalcOnLoad = False
    found = content(edited(saved(book), "</f>.*?</c>", "</f><v>0</v></c>"))
    assert (found.unstored, list(found.rows)) == ({}, [[N + "0"]])


def test_ods_rows_and_formulas():
    one, covered = ods_cell(1), "<table:covered-table-cell/>"
    found = content(
        ods(
            ods_row(ods_cell(1, 'table:number-rows-spanned="2"'), '<table:table-cell table:formula="of:=1"/>')
            + ods_row(covered, '<table:table-cell table:formula="of:=T(1)"><text:p/></table:table-cell>')
            + ods_row(one, own='table:visibility="filter" table:number-rows-repeated="2"')
            + f'<table:table-row-group table:display="false">{ods_row(one)}</table:table-row-group>'
            + ods_row(one)
            + ods_row(own='table:visibility="collapse" table:number-rows-repeated="1000000"')
        )
    )
    assert (found.hidden_rows, found.merged, found.unstored) == ({3, 4, 5}, ((0, 1, 2),), {1: {1}})


def test_ods_formats():
    styles = (
        '<number:number-style style:name="P"><number:text>&lt;4</number:text></number:number-style>'
        '<number:number-style style:name="N1"><number:number/>'
        '<style:map style:condition="value()&lt;4" style:apply-style-name="P"/></number:number-style>'
        '<number:number-style style:name="N2"><number:text>&gt;</number:text><number:number/>'
        "</number:number-style>"
        '<style:style style:name="a" style:family="table-cell" style:data-style-name="N1"/>'
        '<style:style style:name="b" style:family="table-cell" style:data-style-name="N2"/>'
        '<style:style style:name="c" style:family="table-cell" style:parent-style-name="b"/>'
    )
    body = (
        '<table:table-column table:default-cell-style-name="a" table:number-columns-repeated="2"/>'
        + ods_row(ods_cell(3), ods_cell(5), ods_cell(3))
        + ods_row(ods_cell(9, 'table:style-name="c"'), ods_cell(3), ods_cell(0.0809, kind="percentage"))
    )
    shown = [["<4", "5", "3"], [">9", "<4", "8.09%"]]
    assert list(content(ods(body, styles)).rows) == [[N + text for text in row] for row in shown]


def test_damaged_and_oversized_workbooks_are_refused():
    book = xlsx([1])
    with pytest.raises(InputError, match="damaged"):
        content(saved(book)[:900])
    book.active["AD900000"] = 1
    with pytest.raises(InputError, match="stray cells"):
        content(saved(book))
