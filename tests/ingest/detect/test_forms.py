"""The same results, saved and typed in other ways."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcreport.errors import InputError
from mcreport.ingest import limits
from tests.ingest.glucose import BODY, CLEAN, HEADER, assert_clean, read
from tests.ingest.questions import offered

GERMAN = CLEAN.replace(",", ";").replace(".", ",")
MICRO = "Sample,Old (µmol/L),New (µmol/L)\n" + BODY
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": GERMAN,
    "limits left with points": GERMAN.replace("<0,5", "<0.5"),
    "thousands points": GERMAN.replace("1234,5", "1.234,5").replace(">1000", ">1.000"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace(">1000", '">1,000"'),
    "separator hint": "sep=;\n" + GERMAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": MICRO.encode("utf-16"),
    "Windows-1252": MICRO.encode("cp1252"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Glucose, old and new\nLot,123,456\n\n" + CLEAN,
    "title over other headings": "Operator,AB,CD\nLot,123,456\n\nID,Alpha,Beta\n" + BODY,
    "units row": HEADER + ",mg/dL,mg/dl\n" + BODY,
    "two-row header": ",Old,New\nSample,Result,Result\n" + BODY,
    "lot numbers as headings": "Sample,4711,4712\n" + BODY,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "summary": CLEAN + "\nMean,277.75,233.0\nSD,538,433\nSpread,1,2\nn,5,5\n",
    "mean as a symbol": CLEAN + "x\u0304,277.75,233.0\n",
    "mean under an unknown label": CLEAN + "Gemiddelde,347.06,41.26\nSpreiding,595,73\n",
    "German headings": "Probennummer,Referenz,Neu\n" + BODY,
    "French headings": "N° échantillon,Nouvelle méthode,Ancienne méthode\n"
    + "".join("{0},{2},{1}\n".format(*line.split(",")) for line in BODY.split()),
    "footer": CLEAN + "Printed by,A Person,today\nEnd of report\n",
    "page break": CLEAN.replace("S3", "Page 2 of 2\n" + HEADER + "S3"),
    "case and spaces": " SAMPLE , X , Y \n" + BODY.replace(",", " , "),
    "margin": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "high and low flags": CLEAN.replace("140", "140 H").replace("1.3", "1.3 L"),
    "comment over two lines": CLEAN.replace("y\n", "y,comment\n").replace("151", '151,"slow,\nrerun"'),
}


@pytest.mark.parametrize("form", FORMS)
def test_form_reads_as_the_clean_file(tmp_path, form):
    assert_clean(read(tmp_path, FORMS[form]))


def test_clean_file_needs_no_note(tmp_path):
    dataset = read(tmp_path, CLEAN)
    assert (dataset.notes, dataset.analytes[0].name, dataset.sources[0].name) == (
        (),
        "Glucose",
        "glucose.csv",
    )


@pytest.mark.parametrize("form", ["UTF-16", "Windows-1252"])
def test_unit_survives_the_encoding(tmp_path, form):
    assert read(tmp_path, FORMS[form]).analytes[0].unit == "µmol/L"


def test_summary_rows_are_named(tmp_path):
    assert "rows 8, 9, 10 and 11" in read(tmp_path, FORMS["summary"]).notes[0]


def test_unlabelled_mean_is_no_sample(tmp_path):
    dataset = read(tmp_path, "x,y\n1,2\n2,3\n6,8\n\n3,4.33\n2.6,3.2\n")
    assert dataset.analytes[0].x.value.tolist() == [1, 2, 6]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "T\n\n" + CLEAN.replace("1.25", "1.2.3"),
            r"glucose.csv, row 5, column 'x': '1.2.3' is not a result",
        ),
        (GERMAN.replace("12,5;", "12,5x;"), "row 4, column 'x': '12,5x'"),
        (CLEAN + "S6,abc,def\n", "row 7, column 'x': 'abc'"),
        (CLEAN.replace("1.25", "01-Feb"), "is a date"),
        (CLEAN.replace("1.25", "1,25"), "row 3 has 4 cells"),
        ("sample,x,y,age\nA1,1.5,2,50\nA2,2.5,61\nA3,3,4,70\n", "row 3 has 3 cells"),
        ("sample,x,y,note\nA1,1.5,2,\nA2,2,5,3,\nA3,3,4,\n", "row 3 has 5 cells"),
        (CLEAN.replace("S2", '"S2'), "row 3.*quotation mark"),
        (GERMAN.replace("1,25", "1.25"), "row 3.*same decimal mark"),
        ("sample,x (mg/dL),y (mmol/L)\n" + BODY, "different units, mg/dL and mmol/L"),
        (BODY, "no header row"),
        (HEADER, "no sample with a result"),
        ("", "is empty"),
    ],
)
def test_doubt_gets_a_message(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "cell"),
    [
        ("x;y\n1,234;2,345\n987;999\n", "'1,234'"),
        ("x;y\n1.234;2.345\n987;999\n", "'1.234'"),
        ('x,y\n1.2,1.3\n"1,234",1.1\n', "'1,234'"),
    ],
)
def test_doubtful_decimal_mark_is_a_question(tmp_path, content, cell):
    with pytest.raises(InputError, match=cell) as error:
        read(tmp_path, content)
    (question,) = error.value.questions
    assert sorted(offered(question, "decimal")) == [",", "."]


def test_second_table_is_not_pooled(tmp_path):
    content = CLEAN + "\nUrea\n" + HEADER + "S6,1,2\n"
    with pytest.raises(InputError, match=r"blocks.*row 8") as error:
        read(tmp_path, content)
    assert "analytes" in offered(error.value.questions[0], "titles")
    first, urea = read(tmp_path, content, titles="analytes").analytes
    assert (len(first.sample), urea.name, urea.sample) == (5, "Urea", ["S6"])


@pytest.mark.parametrize(("mark", "value"), [(",", 1.234), (".", 1234)])
def test_setting_decides_the_decimal_mark(tmp_path, mark, value):
    assert read(tmp_path, "x;y\n1,234;2,345\n987;999\n", decimal=mark).analytes[0].x.value[0] == value


def test_row_cut_short_is_no_result(tmp_path):
    dataset = read(tmp_path, CLEAN + "S6,4.1")
    assert dataset.analytes[0].remark[-1] == "y: empty" and "row 7" in dataset.notes[0]


@pytest.mark.parametrize(
    ("limit", "size", "message"),
    [
        ("MAX_BYTES", 0, "MB"),
        ("MAX_ROWS", 2, "rows"),
        ("MAX_PAIRS", 1, "pairs"),
        ("MAX_ANALYTES", 1, "analytes"),
    ],
)
def test_limits(tmp_path, monkeypatch, limit, size, message):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(InputError, match=f"limit of {size} {message}"):
        read(tmp_path, "analyte,x,y\nNa,1,2\nNa,2,3\nK,3,4\n")


PIECES = [
    *',;\t"\n\r<>.-',
    "1",
    "0,5",
    "1.234",
    "x",
    "y",
    "x1",
    "x2",
    " flag",
    "sample",
    "analyte",
    "Mean",
    "QC",
]
EDITS = st.lists(st.tuples(st.integers(0, 120), st.integers(0, 4), st.sampled_from(PIECES)), max_size=6)


def edited(text, edits):
    for at, length, piece in edits:
        text = text[:at] + piece + text[at + length :]
    return text


@settings(max_examples=300)
@given(
    st.binary()
    | st.binary().map(b"PK\x03\x04".__add__)
    | st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
    | st.builds(edited, st.sampled_from([CLEAN, GERMAN, FORMS["summary"]]), EDITS)
)
def test_any_bytes_end_in_data_or_a_message(tmp_path_factory, content):
    try:
        dataset = read(tmp_path_factory.getbasetemp(), content)
    except InputError as error:
        assert "glucose.csv" in str(error)
    else:
        for analyte in dataset.analytes:
            gaps = analyte.x.value + analyte.y.value
            assert all(
                gap == gap for gap, status in zip(gaps, analyte.status, strict=True) if status == "paired"
            )
