"""The tables of a record with qualitative tests. Data are simulated, and expected cells are those typed."""

import json

import pytest

import mcreport
from mcreport.record.files import read_csv
from mcreport.record.recipe import recompute
from mcreport.record.tables import data_csv, summary_csv

HITS = {1: 2, 2: 9, 4: 17, 8: 20}
ROWS = [
    *(f"L{x},Virus,{x},{'+' if at < hits else '-'}" for x, hits in HITS.items() for at in range(20)),
    "L0,Virus,<0.5,-",
    *(f"S{at},Antigen,{word},{word}" for at, word in enumerate(["Reactive", "Non-reactive"] * 20)),
    "E1,Antigen,Reactive,Grey zone",
    "E2,Antigen,Error,Reactive",
    "E3,Antigen,Reactive,QNS",
    "U1,Unread,POS,perhaps",
    *(f"S{at},Sodium,{130 + at},{130 + at + at % 3 / 10}" for at in range(20)),
]
STUDY = """
data.files = ["results.csv"]
analytes.Virus = { unit = "IU/mL", claim = { c95 = 9, c50 = [1, 3] } }
analytes.Antigen.minimum_agreement = { positive = 80, negative = 95 }
analytes.Sodium = { limits = [140], allowable = 2 }
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "results.csv").write_text("\n".join(["Sample,Test,Old,New", *ROWS]))
    (folder / "study.toml").write_text(STUDY)
    return mcreport.build(folder, folder / "report", engine="builtin", formats="html")


def table(report, name):
    return read_csv((report.folder / name).read_bytes())


def test_calls_are_words(report):
    rows = {row["sample"]: (row["x"], row["y"], row["status_as_read"]) for row in table(report, "data.csv")}
    assert [rows[sample] for sample in ("L0", "S21", "E1", "E2", "E3")] == [
        ("<0.5", "negative", "paired"),
        ("negative", "negative", "paired"),
        ("positive", "equivocal", "paired"),
        ("invalid", "positive", "no-result"),
        ("positive", "", "no-result"),
    ]


def test_the_record_gives_the_results_again(report):
    recipe = json.loads((report.folder / "settings.json").read_bytes())
    again = recompute(recipe, table(report, "data.csv"))
    assert again.to_dict() == report.results.to_dict()
    assert data_csv(again) == data_csv(report.results) and summary_csv(again) == summary_csv(report.results)
    assert mcreport.verify(report.folder).status == "identical"


@pytest.mark.parametrize("cell", ["invalid", "1"])
def test_a_cell_that_does_not_fit_is_refused(report, cell):
    recipe = json.loads((report.folder / "settings.json").read_bytes())
    rows = table(report, "data.csv")
    rows[0]["y"] = cell
    with pytest.raises(ValueError, match=r"data\.csv"):
        recompute(recipe, rows)


def test_a_summary_row_for_each_claim(report):
    rows = {(row["analyte"], row["claim"]): row for row in table(report, "summary.csv")}
    assert {key: (row["claim_lowest"], row["claim_highest"]) for key, row in rows.items()} == {
        ("Virus", "c50"): ("1", "3"),
        ("Virus", "c95"): ("", "9"),
        ("Antigen", "positive"): ("80", ""),
        ("Antigen", "negative"): ("95", ""),
        ("Unread", ""): ("", ""),
        ("Sodium", ""): ("", ""),
    }
    # Wilson's lower limit for n of n is n / (n + z²).
    assert float(rows["Antigen", "negative"]["found_low"]) == pytest.approx(100 * 20 / (20 + 1.959964**2))
