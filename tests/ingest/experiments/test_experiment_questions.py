"""What the experiments' reader asks, refuses and withholds. All data are made up."""

import pytest
from pydantic import ValidationError

from mcreport.errors import InputError
from tests.ingest.experiments.reading import answered, listing, questions, read, workbook

WIDE = "Day,Rep 1,Rep 2\n1,5.1,5.2\n2,5.3,5.4\n3,5.5,5.7\n"


def values(experiment):
    return [each.rpartition(" ")[2] for each in listing(experiment)]


@pytest.mark.parametrize(
    ("kind", "text", "choose", "factor", "first"),
    [
        ("precision", "Day,Result,Previous result\n1,5.1,4.1\n2,5.2,4.2\n", "in place", "day", "1 4.1"),
        ("precision", "Day,Foo,Bar\n1,5.1,4.1\n2,5.2,4.2\n", "another level", "level", "Foo 5.1"),
        ("precision", "Day,1,2,3\n1,5.1,5.2,5.3\n2,5.4,5.5,5.6\n", "Replicates", "day", "1 5.1"),
        ("precision", "Shift,Rep 1,Rep 2\nA,5.1,5.2\nB,5.3,5.4\n", "The day", "day", "A 5.1"),
        ("precision", "Day,Lot,Result\n1,A,5.1\n1,B,5.2\n2,A,5.3\n", "The level", "level", "A 5.1"),
        ("precision", "Day,Result\n1,5.1\n1,5.2\n2,5.3\n,5.4\n", "Yes", "day", "1 5.1"),
        ("precision", f"Alpha\n{WIDE}\nBeta\n{WIDE}", "Another level", "level", "Alpha 5.1"),
        ("precision", f"{WIDE}\n{WIDE}", "Another level", "level", "Block 1 5.1"),
        ("precision", "Day,Result\n1,broken\n1,5.2\n2,5.3\n", "No result", "day", "1 nan"),
        ("precision", "Day,Result,Flag\n1,5.1,Z\n2,5.3,\n", "No: they", "day", "1 nan"),
        ("precision", 'Day,Result\n1,"1,234"\n2,"1,240"\n', "The point", "day", "1 1234"),
        ("precision", "Day,Date,Result\n1,2025-03-01,5\n1,2025-03-02,6\n", "Date", "day", "1 5"),
        ("precision", "Day,Result\n1,5.1\n,5.2\n2,5.3\n,5.6\n\n,5.3\n", "Statistics", "day", "1 5.1"),
        ("precision", f"{WIDE}\nLevel,Result\nLow,4\nHigh,9\n", "Row 1", "day", "1 5.1"),
        ("precision", f"{WIDE}Claim,3,3\n", "Statistics", "day", "1 5.1"),
        ("precision", "Day,Result,Glucose\n1,5.1,9\n2,5.3,8\n", "Nothing", "day", "1 5.1"),
        ("linearity", "Concentration,Result\n10,9\n20,21\n", "assigned", "assigned", "10 9"),
        ("comparability", "Sample,A,B,Na\nS1,1.1,1.2,140\nS2,2.1,2.2,141\n", "Nothing", "method", "A 1.1"),
        ("linearity", "Assigned,Mean\n1,1.1\n2,2.1\n", "Mean", "assigned", "1 1.1"),
        ("linearity", "Replicate,10,150\n1,9,149\n2,11,148\n", "assigned", "assigned", "10 9"),
        ("comparability", "Sample,A,B,Target\nS1,1.1,1.2,1\nS2,2.1,2.2,2\n", "Nothing", "method", "A 1.1"),
        ("comparability", "Sample,Main,Ward\nS1,1,1.2\nS2,2,2.2\nS3,4,4\n", "Further", "method", "Main 1"),
        ("comparability", "Sample,Bench,Result\nS1,A,1.1\nS1,B,1.2\n", "Bench", "method", "A 1.1"),
    ],
)
def test_each_answer_silences_its_question(tmp_path, kind, text, choose, factor, first):
    assert listing(answered(tmp_path, text, choose, kind), factor)[0] == f"Data {first}"


def test_questions_come_at_once(tmp_path):
    assert len(questions(tmp_path, "Day,Result,Flag,Foo\n1,5.1,Z,3.3\n1,odd,,2.2\n2,5.3,,1.1\n")) == 3


def test_hidden_rows_and_stray_sheets(tmp_path):
    def hide(book):
        book["Na"].row_dimensions[2].hidden = True

    assert values(answered(tmp_path, workbook(tmp_path, {"Na": WIDE}, hide), "No"))[0] == "5.3"
    assert len(values(answered(tmp_path, workbook(tmp_path, {"Na": WIDE, "Copy": WIDE}), "No"))) == 6


def test_sheets_that_could_be_instruments(tmp_path):
    sheet = "Sample,Result\nS1,1.5\nS2,2.5\n"
    paths = workbook(tmp_path, {"Main": sheet, "Annex": sheet})
    with_names = answered(tmp_path, paths, "instrument", "comparability")
    assert with_names.analytes[0].labels["method"] == ["Main", "Main", "Annex", "Annex"]


def test_a_missing_factor_gives_the_hint(tmp_path):
    with pytest.raises(InputError, match="a column of results for each instrument"):
        read(tmp_path, "Sample,Result\nS1,1.1\nS2,2.2\n", "comparability")


def test_empty_cells_and_codes(tmp_path):
    (found,) = read(tmp_path, "Day,Rep 1,Rep 2\n1,5.1,\n2,QNS,5.4\n3,-999,5.7\n4,,\n").analytes
    assert found.remark == ["", "empty", "QNS", "", "-999", ""]


def test_a_mistyped_number_or_a_name_is_refused(tmp_path):
    for cell in ("5.1.2", "Ann Lee"):
        with pytest.raises(InputError, match=r"row 2, column 'Rep 1'.*\[precision.cells\]") as raised:
            read(tmp_path, WIDE.replace("5.1", cell))
        assert "Ann" not in str(raised.value)


def test_a_misaligned_row_is_refused(tmp_path):
    with pytest.raises(InputError, match="wrong columns"):
        read(tmp_path, WIDE.replace("5.3", "5,3"))


def test_exclusions(tmp_path):
    exclusion = {"row": 3, "column": "Rep 2", "reason": "Bubble"}
    experiment = read(tmp_path, WIDE, exclusions=[exclusion])
    assert values(experiment)[2:4] == ["5.3", "nan"]
    assert experiment.analytes[0].remark[3] == "excluded (was 5.4): Bubble"
    assert values(read(tmp_path, WIDE, exclusions=[{"row": 2, "reason": "Spilt"}]))[:3] == [
        "nan",
        "nan",
        "5.3",
    ]
    with pytest.raises(InputError, match="holds no result"):
        read(tmp_path, WIDE, exclusions=[exclusion | {"row": 9}])
    paths = workbook(tmp_path, {"Na": WIDE, "K": WIDE})
    with pytest.raises(InputError, match="Add its sheet"):
        read(tmp_path, paths, exclusions=[exclusion])
    assert values(read(tmp_path, paths, exclusions=[exclusion | {"sheet": "K"}])).index("nan") == 9


def test_units(tmp_path):
    text = "Assigned,Result,Unit\n5,5.0,mmol/L\n100,99,mg/dL\n"
    study = {"analytes": {"Glucose": {"unit": "mg/dL"}}}
    experiment = answered(tmp_path, text, "Multiply by 18.016", "linearity", study)
    assert listing(experiment, "assigned") == ["Glucose 90.08 90.08", "Glucose 100 99"]
    with pytest.raises(InputError, match="are in mmol/L and mg/dL"):
        read(tmp_path, text, "linearity")


def test_controls_are_set_aside_only_among_patients(tmp_path):
    text = "Sample,A,B\nS1,1.1,1.2\nQC1,2.1,2.2\nQC2,3.1,3.2\n"
    assert len(values(read(tmp_path, text, "comparability"))) == 2
    assert len(values(read(tmp_path, text, "comparability", keep_controls=True))) == 6
    assert len(values(read(tmp_path, text.replace("S1", "QC3"), "comparability"))) == 6


def test_names_reach_no_output(tmp_path):
    text = "Sample,DOB,A,B\nAnn Lee,1961-02-03,1.1,1.2\nBo Chan,1972-04-05,2.1,2.2\nAnn Lee,1961-02-03,1,1\n"
    experiment = read(tmp_path, text, "comparability")
    assert experiment.analytes[0].labels["sample"][::2] == ["row 2", "row 3", "row 2"]
    assert not any(each in repr(experiment) for each in ("Ann", "Chan", "1961"))
    coded = read(tmp_path, "Sample,Result\nV1,140\nV2,141\n", "reference-interval", {"code_samples": True})
    assert coded.analytes[0].labels["sample"] == ["row 2", "row 3"]


def test_stated_keys(tmp_path):
    assert values(read(tmp_path, WIDE, skip_rows=[2], skip={"Day": ["3"]})) == ["5.3", "5.4"]
    assert values(read(tmp_path, WIDE, last_row=2, cells={"5.2": "missing"})) == ["5.1", "nan"]
    assert values(read(tmp_path, WIDE, columns={"Rep 1": "ignore"})) == ["5.2", "5.4", "5.7"]
    bare = read(tmp_path, "1,5.1\n2,5.2\n", header_row=0, columns={"#1": "day", "#2": "result"})
    assert listing(bare, "day") == ["Data 1 5.1", "Data 2 5.2"]
    turned = read(tmp_path, "Day,1,2\nRep 1,5.1,5.3\nRep 2,5.2,5.4\n", transposed=True)
    assert (turned.analytes[0].row, turned.analytes[0].labels["day"]) == ([2, 2, 3, 3], ["1", "2", "1", "2"])


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"repeats": "first"}, "repeats is for the method comparison"),
        ({"sheets": {"Na": {"subgroups": []}}}, "subgroups is for the method comparison"),
        ({"columns": {"Day": "partition"}}, "cannot be 'partition'"),
        ({"columns": {"Batch": "run"}}, "no column 'Batch'"),
        ({"sample": "Day"}, r"sample under \[precision\] does not apply"),
        ({"sheet": "Na"}, "has no sheets"),
        ({"encoding": "nonsense"}, "name an encoding"),
    ],
)
def test_a_key_that_cannot_apply_is_refused(tmp_path, keys, named):
    with pytest.raises((InputError, ValidationError), match=named):
        read(tmp_path, WIDE, **keys)


@pytest.mark.parametrize(("answer", "first"), [(0, 90), (1, 5)])
def test_a_factor_is_not_applied_unasked_to_results_with_no_unit(tmp_path, answer, first):
    text, study = (
        "Day,Result\n1,5\n2,6\n",
        {"analytes": {"Glucose": {"unit": "mg/dL", "candidate": {"factor": 18}}}},
    )
    with pytest.raises(InputError, match="factor apply") as asked:
        read(tmp_path, text, study=study)
    keys = asked.value.questions[0].answers[answer].settings["precision"]
    assert read(tmp_path, text, study=study, **keys).analytes[0].value[0] == first


@pytest.mark.parametrize("cell", ["", "N/A"])
def test_an_instrument_without_results_is_named(tmp_path, cell):
    rows = [f"S{at},{at}0.1,{at}0.4,{cell}," for at in range(1, 6)]
    notes = read(tmp_path, "\n".join(["Sample,Main,ED,ICU,Comment", *rows]), "comparability").notes
    assert [each for each in notes if "not judged" in each and "ICU" in each and "Comment" not in each]


def test_usual_names_of_sheets_need_no_question(tmp_path):
    lots = "Sample,Old,New\nS1,1.1,1.2\nS2,2.1,2.3\nS3,3.4,3.1"
    book = workbook(tmp_path, {"Ref range": "Sample,Result\nR1,4.1\nR2,4.4", "Lot-to-lot": lots})
    assert len(read(tmp_path, book, "comparability").analytes[0].value) == 6
    assert len(read(tmp_path, book, "reference-interval").analytes[0].value) == 2
