import datetime
import io
import zipfile

import pytest

from mcreport.errors import InputError
from tests.ingest.glucose import IDS, X, Y, assert_clean, read, xlsx
from tests.ingest.questions import offered

ROWS = [["sample", "x", "y"], *map(list, zip(IDS, ["< 0,5", *X[1:]], [*Y[:4], ">1000"], strict=True))]


def ods(rows, tail=""):
    def cell(value):
        if isinstance(value, float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = value.replace("<", "&lt;")
        return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{body}{tail}</table:table>')
    return stream.getvalue()


def test_workbooks_read_as_the_clean_file(tmp_path):
    assert_clean(read(tmp_path, xlsx(Notes=[["Simulated"]], Data=ROWS)))
    assert_clean(read(tmp_path, xlsx({"B3": "1.25"}, Data=ROWS)))
    assert_clean(read(tmp_path, xlsx(Data=[[], [], *([None, *row] for row in ROWS)])))
    assert_clean(read(tmp_path, ods(ROWS)))


def test_date_is_placed_as_the_sheet_numbers_it(tmp_path):
    content = xlsx({"C5": datetime.date(2025, 5, 1)}, Data=[[], [], *([None, *row] for row in ROWS)])
    with pytest.raises(InputError, match=r"sheet 'Data', row 5, column 'x': '2025-05-01.*is a date"):
        read(tmp_path, content)


def test_formula_error_is_no_result(tmp_path):
    assert read(tmp_path, xlsx({"C3": "#DIV/0!"}, Data=ROWS)).analytes[0].remark[1] == "y: #DIV/0!"


def test_two_sheets_of_results_need_a_choice(tmp_path):
    content = xlsx(First=ROWS[:3], Second=ROWS)
    with pytest.raises(InputError, match="'First' and 'Second'") as error:
        read(tmp_path, content)
    assert offered(error.value.questions[0], "sheet")[:2] == ["First", "Second"]
    assert_clean(read(tmp_path, content, sheet="second"))


def test_stray_far_cell_is_refused_before_it_fills_memory(tmp_path):
    far = (
        '<table:table-row table:number-rows-repeated="900000"><table:table-cell office:value-type="float" '
        'office:value="1" table:number-columns-repeated="30"/></table:table-row>'
    )
    for content in (xlsx({"AD900000": 1}, Data=ROWS), ods(ROWS, far)):
        with pytest.raises(InputError, match="stray cells"):
            read(tmp_path, content)


def test_damaged_workbook(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path, xlsx(Data=ROWS)[:900])
