"""`mcreport init --kind`, on simulated results."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
from openpyxl import load_workbook

import mcreport
from mcreport.api.blank_workbook import blank_workbook
from mcreport.api.init.key_examples import example_lines
from mcreport.ingest.experiments.layout import Layout
from mcreport.registry import KINDS, key_of, part
from mcreport.study.settings import Analyte
from tests.commands import run

KIND = ("--kind", "detection-limits")
STUDY = """\
# Ours
[analytes.TSH]  # thyroid
unit = "mU/L"
claimed_lob = 0.2

# The comparison
[data]
files = ["pairs.csv"]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_results(blank="Blank"):
    rows = [f"TSH,{blank},{n / 100}\nTSH,Pool B,{0.3 + n / 100:.2f}\n" for n in range(1, 21)]
    Path("low.csv").write_text("Analyte,Sample,Result\n" + "".join(rows))


def fill_in(path):
    book, generator = load_workbook(path), np.random.default_rng(1)
    sheet = book.active
    sheet.title = "Sodium"
    for row in sheet.iter_rows(min_row=2):
        level = 0 if str(row[0].value).startswith("Blank") else 100 + 10 * row[0].row
        for cell in (each for each in row if each.value is None):
            heading = sheet.cell(1, cell.column).value
            if heading == "Assigned value":
                cell.value = level if isinstance(row[0].value, int) else 150
            elif heading != "Partition":
                cell.value = round(generator.normal(level, 1), 1)
    book.save(path)


@pytest.mark.parametrize("kind", KINDS)
def test_the_workbook_says_when_it_is_empty_and_reads_when_filled_in(kind):
    assert run("init", "--kind", kind).status == 0
    assert tomllib.loads(Path("study.toml").read_text())[key_of(kind)] == {"files": [f"{kind}.xlsx"]}
    empty = run("check")
    assert empty.status == 2
    assert "has no results" in empty.err
    fill_in(f"{kind}.xlsx")
    assert [(each.kind, each.analyte) for each in mcreport.analyse().experiments] == [(kind, "Sodium")]


@pytest.mark.parametrize("kind", KINDS)
def test_each_example_is_a_valid_setting(kind):
    for line in example_lines(part(kind, "settings").Keys).values():
        Analyte.model_validate(tomllib.loads(line.removeprefix("# ")))


def test_text_is_never_a_formula():
    Path("a.xlsx").write_bytes(blank_workbook(Layout((), (), (("=1+1", "B"), ("=A1", 2)), "Hint")))
    assert [cell.data_type for cell in load_workbook("a.xlsx").active["A"]] == ["s", "s"]


def test_a_workbook_is_never_overwritten():
    Path("detection-limits.xlsx").write_text("mine")
    assert "never overwrites" in run("init", *KIND).err
    assert Path("detection-limits.xlsx").read_text() == "mine"
    assert not Path("study.toml").exists()


def test_with_data_each_analyte_gets_the_keys():
    write_results()
    assert run("init", "low.csv", *KIND).status == 0
    path = Path("study.toml")
    path.write_text(path.read_text().replace("# claimed_lob = 0.07", "claimed_lob = 0.2"))
    assert mcreport.analyse().experiments[0].verdict == "accepted"
    assert "section already" in run("init", "low.csv", *KIND).err


def test_an_open_question_is_answered_by_removing_one_mark():
    write_results("Pool A")
    assert "CHOOSE" in run("init", "low.csv", *KIND).out
    assert 'blank_samples = ["Pool A"]' in run("check").err
    path = Path("study.toml")
    path.write_text(path.read_text().replace('# blank_samples = ["Pool A"]', 'blank_samples = ["Pool A"]'))
    assert run("check").status == 0


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_existing_study_is_added_to(newline, monkeypatch):
    write_results("Pool A")
    monkeypatch.setattr("mcreport.cli.dialogue.is_possible", lambda: True)
    monkeypatch.setattr("builtins.input", lambda prompt: "1")
    Path("study.toml").write_text(STUDY, newline=newline)
    assert "Added [detection_limits]" in run("init", "low.csv", *KIND).out
    text = Path("study.toml").read_bytes().decode()
    lines = iter(text.split(newline))
    assert all(line in lines for line in STUDY.splitlines())
    assert f"# The comparison{newline}[data]" in text
    stated = tomllib.loads(text)["analytes"]["TSH"]
    assert stated == {"unit": "mU/L", "claimed_lob": 0.2, "blank_samples": ["Pool A"]}


@pytest.mark.parametrize(
    "study",
    ['analytes = { TSH = { unit = "mU/L" } }\n[data]\nfiles = ["a.csv"]\n', 'title = "Data beside it"\n'],
)
def test_where_adding_is_unsafe_the_lines_are_printed(study):
    write_results()
    Path("study.toml").write_text(study)
    assert '[detection_limits]\nfiles = ["low.csv"]' in run("init", "low.csv", *KIND).out
    assert Path("study.toml").read_text() == study
