"""A mistake in the study file shows its line and the corrected line."""

import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcreport.errors import InputError
from mcreport.study.reader import read_toml
from mcreport.study.settings import Study

TOP, DATA, ANALYTE = "# A study", "[data]", "[analytes.Glucose]"


def read(folder, text):
    (folder / "study.toml").write_text(text, encoding="utf-8", newline="\r\n")
    return read_toml(folder / "study.toml", Study)


def message(folder, text):
    with pytest.raises(InputError) as raised:
        read(folder, text)
    return str(raised.value)


@pytest.mark.parametrize(
    ("section", "written", "correct"),
    [
        (ANALYTE, "limits = 70, 126", ["limits = [70, 126]"]),
        (ANALYTE, "limits = 70; 126  # ADA", ["limits = [70, 126]  # ADA"]),
        (ANALYTE, "limits = 1,2", ["limits = [1, 2]", "limits = [1.2]"]),
        (ANALYTE, "limits = [1,2; 3,5]", ["limits = [1.2, 3.5]"]),
        (ANALYTE, "limits = [1,2, 3,5]", ["limits = [1, 2, 3, 5]", "limits = [1.2, 3.5]"]),
        (ANALYTE, "limits = [70 126]", ["limits = [70, 126]"]),
        (ANALYTE, "limits = [70, 126", ["limits = [70, 126]"]),
        (ANALYTE, "limits = (70, 126)", ["limits = [70, 126]"]),
        (ANALYTE, "limits = 70 and 126", ["limits = [70, 126]"]),
        (ANALYTE, "candidate.measuring_interval = 0.2-25", ["candidate.measuring_interval = [0.2, 25]"]),
        (TOP, "[Total protein]", ['[analytes."Total protein"]']),
        (ANALYTE, "limits = [.5]", ["limits = [0.5]"]),
        (ANALYTE, "limits: [70]", ["limits = [70]"]),
        (ANALYTE, "limits =", ["# limits ="]),
        (ANALYTE, "limits = 70", ["limits = [70]"]),
        (ANALYTE, 'limits = ["70", "126"]', ["limits = [70, 126]"]),
        (ANALYTE, 'limits = "70, 126"', ["limits = [70, 126]"]),
        (ANALYTE, "limit = 70", ["limits = [70]"]),
        (ANALYTE, "allowable = 5%", ['allowable = "5%"']),
        (ANALYTE, "allowable = 0,2", ["allowable = 0.2"]),
        (ANALYTE, "allowable = 3 mg/dL", ['allowable = "3 mg/dL"']),
        (ANALYTE, 'allowable = "5%" or 0.2', ['allowable = "5% or 0.2"']),
        (
            ANALYTE,
            "allowable = { clia = True, fraction = 50% }",
            ["allowable = { clia = true, fraction = 0.5 }"],
        ),
        (ANALYTE, "unit = mg/dL", ['unit = "mg/dL"']),
        (ANALYTE, "unit = “mg/dL”", ['unit = "mg/dL"']),
        (ANALYTE, 'unit = "mg/dL', ['unit = "mg/dL"']),
        (
            ANALYTE,
            "candidate = { sd = 0,02, cv_percent = 2% }",
            ["candidate = { sd = 0.02, cv_percent = 2 }"],
        ),
        (ANALYTE, "candidate.sd = 2%", ["candidate.cv_percent = 2"]),
        (ANALYTE, 'candidate.sd = "0.2"', ["candidate.sd = 0.2"]),
        (ANALYTE, "candidate.factor = 1,000", ["candidate.factor = 1.000", "candidate.factor = 1000"]),
        (ANALYTE, "candidate.lot = 0412", ['candidate.lot = "0412"']),
        (ANALYTE, "total allowable error = 3", ["total_allowable_error = 3"]),
        (DATA, r'files = ["C:\Users\lab\a.csv"]', [r"files = ['C:\Users\lab\a.csv']"]),
        (DATA, r'files = ["C:\temp\new.csv"]', [r"files = ['C:\temp\new.csv']"]),
        (DATA, "files = old.csv, new.csv", ['files = ["old.csv", "new.csv"]']),
        (DATA, 'files = "old.csv"', ['files = ["old.csv"]']),
        (DATA, 'y = "A", "B"', ['y = "A, B"']),
        (DATA, "x = #3", ['x = "#3"']),
        (DATA, 'columns.Old result = "x"', ['columns."Old result" = "x"']),
        ("[data.sheets.Run]", "header_rwo = 2", ["header_row = 2"]),
        (
            "[data.candidate.sheets.Run]",
            'columns.A = { role = "x", unti = "g" }',
            ['columns.A = { role = "x", unit = "g" }'],
        ),
        (TOP, r'laboratory = "Chemistry\toxicology"', [r"laboratory = 'Chemistry\toxicology'"]),
        (TOP, "title = Glucose, plasma", ['title = "Glucose, plasma"']),
        (TOP, "paper = A4", ['paper = "a4"']),
        (TOP, "accept_outcome_c = Yes", ["accept_outcome_c = true"]),
        (TOP, "date = 02/01/2027", ["date = 2027-01-02", "date = 2027-02-01"]),
        (TOP, 'date = "25.01.2027"', ["date = 2027-01-25"]),
        (TOP, "[analytes.Total protein]", ['[analytes."Total protein"]']),
        (TOP, "[analytes.Hämoglobin.candidate]", ['[analytes."Hämoglobin".candidate]']),
        (TOP, "[analytes.CA 15.3]", ['[analytes."CA 15.3"]']),
        (TOP, "[analytes.CA15.3]", ['[analytes."CA15.3"]']),
        (TOP, "[analytes.Glucose", ["[analytes.Glucose]"]),
        (TOP, "[analyte.Glucose]", ["[analytes.Glucose]"]),
    ],
)
def test_the_line_and_a_correction_that_reads(tmp_path, section, written, correct):
    found = message(tmp_path, f"{section}\n\n{written}\n\n# Staff\n[people]\n")
    assert "study.toml, line 3: " in found and f"Written:  {written}\n" in found
    assert list(dict.fromkeys(re.findall(r"(?m)^ +(?:Correct|or):  (.*)", found))) == correct
    for line in correct:
        read(tmp_path, f"{section}\n{line}\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("title = 'A'\ntitle = 'B'", "line 2: This key is also on line 1, as title = 'A'"),
        ("[data]\nx = 'A'\n[people]\n[data]\nx = 'A'", "line 4: This section also starts on line 1"),
        ("[analytes.A]\ncandidate = { sd = 1 }\n[analytes.A.candidate]", "line 3: This is already set"),
        ("[analytes.A]\nlimits = [1,\nunit = g", r"(?s)line 2: A bracket.*line 3: Text"),
        ("[analytes.A]\nlimits = [\n  1.5\n  2,\n]", r"Correct:  limits = \[1.5, 2\]"),
        (
            "[[analytes.A.exclusions]]\nsample = 'a'\nreason = 'b'\n[[analytes.A.exclusions]]",
            "line 4: .*required",
        ),
        ("[data.columns.A]\nrole = 'x'\nzzz = 1", "line 3: .*The keys here are role"),
    ],
)
def test_mistakes_over_several_lines(tmp_path, text, expected):
    assert re.search(expected, message(tmp_path, text))


def test_what_was_meant_is_left_alone(tmp_path):
    study = read(
        tmp_path,
        'document.assessment = """One.\ntitle = [\n"""\ntitle = "One\\ntwo"\n'
        '[data]\nfiles = ["C:\\\\temp\\\\new.csv", \'C:\\temp\']  # "C:\\temp"\nskip_rows = [1,2, 5]\n'
        "[analytes.A]\nlimits = [70,126]\n",
    )
    assert study.data.files == (r"C:\temp\new.csv", r"C:\temp") and study.analytes["A"].limits == (70, 126)


PIECES = [*"[]{}\"'=:,.#%\\\n 01a“", '"""', "limits = ", "data", "analytes", "columns", "sd", "allowable = "]


@given(st.sampled_from([TOP, DATA, ANALYTE]), st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_text_is_read_or_refused(tmp_path_factory, section, pieces):
    with suppress(InputError):
        read(tmp_path_factory.getbasetemp(), f"{section}\n{''.join(pieces)}")
