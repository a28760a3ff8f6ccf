"""Expected settings are those typed into each spreadsheet."""

import datetime
import hashlib
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcreport
from mcreport.ingest.settings_sheet import read_settings_sheet
from mcreport.study.settings import Analyte
from tests.studies import simulated

CLEAN = (
    "Analyte,Unit,Limits,Allowable,Comparative SD,Candidate CV,Candidate low,Candidate high,Notes\n"
    "Urate,µmol/L,4.5; 12,5%,0.125,2.5,0.5,1500,anything\n"
)
URATE = Analyte(
    unit="µmol/L",
    limits=[4.5, 12],
    allowable="5%",
    comparative={"sd": 0.125},
    candidate={"cv_percent": 2.5, "measuring_interval": [0.5, 1500]},
)
GERMAN = (
    "Our limits\n\nanalyte;units;Limit 1;Limit 2;Allowable bias (%);Old SD;CV% new;new low;new high\n"
    " Urate ;µmol/L;4,5;12;5;0,125;2,5 %;0,5;1500\n;;;\n"
)


def read(folder, content):
    (folder / "limits.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_settings_sheet(folder / "limits.csv")[0]


@pytest.mark.parametrize("content", [CLEAN, CLEAN.encode("utf-16"), GERMAN.encode("cp1252")])
def test_forms_of_text(tmp_path, content):
    assert read(tmp_path, content) == {"Urate": URATE}


def xlsx(value, number_format):
    book = openpyxl.Workbook()
    for row, cells in enumerate([("analyte", "allowable", "candidate cv"), ("A", value, value)], 3):
        for column, cell in enumerate(cells, 2):
            book.active.cell(row, column, cell).number_format = number_format
    book.create_sheet("About").append(["Reviewed each year"])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def ods(value, kind):
    def text(word):
        return f'<table:table-cell office:value-type="string"><text:p>{word}</text:p></table:table-cell>'

    number = (
        f'<table:table-cell office:value-type="{kind}" office:value="{value}" '
        'table:number-columns-repeated="2"><text:p>3%</text:p></table:table-cell>'
    )
    rows = [text("analyte") + text("allowable") + text("candidate cv"), text("A") + number]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<a><table:table table:name="S">{body}</table:table></a>')
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "allowable", "cv"),
    [
        (xlsx(0.025, "0%"), "2.5%", 2.5),
        (xlsx(0.01125, "0.00 %"), "1.125%", 1.125),
        (xlsx(2.5, '0.0"%"'), "2.5%", 2.5),
        (xlsx(1.125, "General"), "1.125", 1.125),
        (ods(0.025, "percentage"), "2.5%", 2.5),
        (ods(0.025, "float"), "0.025", 0.025),
    ],
    ids=range(6),
)
def test_a_cell_formatted_as_a_percentage_is_one(tmp_path, content, allowable, cv):
    assert read(tmp_path, content) == {"A": Analyte(allowable=allowable, candidate={"cv_percent": cv})}


def test_a_merged_setting_is_each_analytes_and_a_formula_needs_its_value(tmp_path):
    book = openpyxl.Workbook()
    for row in [("analyte", "allowable"), ("A", "5%"), ("B",)]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(stream := io.BytesIO())
    assert read(tmp_path, stream.getvalue()) == dict.fromkeys("AB", Analyte(allowable="5%"))
    with pytest.raises(mcreport.InputError, match="row 4, column 'allowable': the formula was saved without"):
        read(tmp_path, xlsx("=1+1", "General"))


def test_derived_allowances(tmp_path):
    rows = read(tmp_path, "analyte,clia,clia fraction,cvi,cvg,limits\nALB,,50%,,,1\nB,Cl,0.2,,,1\nC,,,3,4,1")
    assert [row.allowances()[0].percent for row in rows.values()] == [4, 1, 1.25]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("analyte,alowable\nA,5%", "row 1, column 'alowable': unknown column. Did you mean 'allowable'"),
        ("analyte,cv\nA,5", "'comparative cv' or 'candidate cv'"),
        ("analyte,limits\nA,1\nB,high", "row 3, column 'limits': 'high' is not a number"),
        ('analyte,limits\nA,"70,126"', "more than one way"),
        ('analyte,limits\nA,"1,3"', "more than one way"),
        ("analyte;limits\nA;1.500", "more than one way"),
        ("analyte,limits\nA,70 126", "not a number"),
        ("analyte,limits\nA,70,126", "row 2, column 3: '126' has no heading"),
        ("analyte,old sd\nA,5%", "column 'old sd': '5%' is not a number"),
        ("analyte,old sd\nA,-1", "row 2, column 'old sd': .*greater than 0"),
        ("analyte,allowable\nA,0", "column 'allowable': .*not an allowance"),
        ("analyte,allowable,cvi,cvg\nA,5%,3,4", "Keep one"),
        ("analyte,allowable 1,allowable 2\nA,,5%", "2 columns for 'allowable'"),
        ("analyte,new low\nA,1", "both 'candidate low' and 'candidate high'"),
        ("analyte,limits\nA,1\na,2", "row 3: a is in row 2 too"),
        ("analyte,limits\n,1", "row 2 has no analyte"),
        ("test,limits\nA,1", "a column 'analyte'"),
        (b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
    ],
)
def test_mistakes_give_the_row_and_the_column(tmp_path, content, message):
    with pytest.raises(mcreport.InputError, match=message):
        read(tmp_path, content)


@given(st.lists(st.text("0123456789.,;% -eor", max_size=8), min_size=5, max_size=5))
def test_any_cells_end_in_settings_or_a_clear_error(tmp_path_factory, cells):
    header = "analyte\tlimits\tallowable\ttotal allowable error\tnew cv\tclia fraction\n"
    try:
        assert list(read(tmp_path_factory.mktemp("sheet"), header + "\t".join(["ALB", *cells]))) == ["ALB"]
    except mcreport.InputError as error:
        assert "limits.csv" in str(error)


@pytest.fixture
def panel(tmp_path):
    rows = [
        f"{name},S{i},{x},{y}"
        for name in "AB"
        for i, (x, y) in enumerate(zip(*simulated(12, sd=0.2), strict=True))
    ]
    (tmp_path / "pairs.csv").write_text("analyte,sample,x,y\n" + "\n".join(rows))
    (tmp_path / "limits.csv").write_text(
        "analyte,unit,limits,allowable,new sd\nA,g/L,5;15,1;2,0.2\nB,g/L,10,5%,\nUnused,g/L,1,1,\n"
    )

    def analyse(settings="", **options):
        (tmp_path / "study.toml").write_text(f'analytes_from = "limits.csv"\n{settings}')
        return mcreport.analyse(tmp_path, **options)

    return analyse


def test_the_study_file_overrides_the_sheet_key_by_key(panel, tmp_path):
    results = panel("[analytes.a]\nlimits = [15]\ncandidate.cv_percent = 1")
    a, b = results.analytes
    assert [(limit.level, limit.allowable) for limit in (*a.limits, *b.limits)] == [(15, 2), (10, 0.5)]
    assert (a.settings.candidate.sd, a.settings.candidate.cv_percent) == (0.2, 1)
    assert results.sources[-1].sha256 == hashlib.sha256((tmp_path / "limits.csv").read_bytes()).hexdigest()
    assert results.notes[-2].endswith("overrides the limits or allowance in limits.csv for a.")
    assert "not in the data: Unused" in results.notes[-1]


def test_the_sheets_numbers_never_take_another_unit(panel):
    with pytest.raises(mcreport.InputError, match="in g/L, but its unit in the study file is g/dL"):
        panel('[analytes.A]\nunit = "g/dL"')


@pytest.mark.parametrize("options", [{"limits": [5]}, {"allowable": 2}, {"allowable": "5% or 2"}])
def test_a_level_or_an_amount_is_refused_for_a_panel(panel, options):
    with pytest.raises(mcreport.InputError, match="would apply to them all"):
        panel(**options)


def test_a_percentage_can_serve_a_panel(panel):
    assert [limit.allowable for limit in panel(allowable="20%").analytes[0].limits] == [1, 3]


def test_the_decision_and_the_inspectors_facts(tmp_path):
    cells = {
        "Analyte": "A",
        "Decision limit": 5,
        "Specimen": "Urine",
        "Allowance source": "Manual, table 4",
        "New reagent lot": "0412",
        "Old calibrator lot": 118,
        "candidate_serial_number": "B-1.250",
        "Decision": "Approved with conditions",
        "Decision reason": "Dilute; then repeat",
        "Effective date": datetime.date(2027, 2, 1),
    }
    book = openpyxl.Workbook()
    book.active.append(list(cells))
    book.active.append(list(cells.values()))
    book.save(tmp_path / "limits.xlsx")
    assert read_settings_sheet(tmp_path / "limits.xlsx")[0]["A"] == Analyte(
        limits=[5],
        specimen="Urine",
        allowable_source="Manual, table 4",
        comparative={"calibrator_lot": "118"},
        candidate={"lot": "0412", "serial_number": "B-1.250"},
        decision={
            "outcome": "approved-with-conditions",
            "reason": "Dilute; then repeat",
            "effective": "2027-02-01",
        },
    )


@pytest.mark.parametrize(
    ("cells", "problem"),
    [("yes,", "not a decision"), ("approved,1/2/2027", "year-month-day"), (",2027-02-01", "but no decision")],
)
def test_a_doubtful_decision_is_refused(tmp_path, cells, problem):
    with pytest.raises(mcreport.InputError, match=problem):
        read(tmp_path, f"analyte,decision,effective\nA,{cells}\n")
